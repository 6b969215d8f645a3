## Access

token-missing = Envie o token no cabeçalho Authorization: Bearer <token>.
token-unknown = Este token não existe ou foi revogado. Confira se ele foi copiado inteiro.
token-expired = Este token expirou. Crie outro; para publicar, use uma chave de publicação, que não expira.
forbidden = Só o dono ou um administrador do workspace pode fazer isso.
forbidden-to-admins = Só um dono do workspace pode fazer isso.
scope-required = Este token não tem o escopo { $scope }. Use um que tenha.
already-set-up = Esta instalação já tem um dono.

## Not found

not-found = Não encontramos isso neste workspace.
endpoint-not-found = Este endpoint não existe ou foi removido.
delivery-not-found = Esta entrega não existe neste workspace.
unknown-route = Esta rota não existe. As rotas da API começam com /api/v1.
wrong-method = Esta rota só aceita { $allowed }.

## The server

storage-unavailable = O servidor não conseguiu usar o banco de dados. Tente de novo em instantes.
overloaded = O servidor está ocupado demais. Tente de novo em instantes.
dispatcher-stalled = O envio de entregas parou de responder.
background-jobs-stalled = Os backups, os alertas e a limpeza pararam de responder. Reinicie o servidor.
attempt-still-waiting = A tentativa ainda espera a vez. O resultado vai aparecer nas entregas.

## Bodies

too-large = Passa do limite de { $max } bytes.
body-incomplete = O corpo da requisição não chegou inteiro. Envie de novo.
invalid-json = O JSON é inválido na linha { $line }, coluna { $column }.
invalid-encoding = O corpo não é texto { $charset } válido. Envie em UTF-8 ou informe o charset no Content-Type.
unknown-charset = O charset { $charset } é desconhecido. Envie em UTF-8.
too-deep = Passa do limite de { $max } níveis de aninhamento.

## Fields

required = Este campo é obrigatório.
unknown-field = Este campo não existe. Campos aceitos: [{ $known }].
duplicate-field = Este campo aparece duas vezes.
invalid-value = Este valor não é aceito.
expected-object = Precisa ser um objeto JSON.
expected-list = Precisa ser uma lista, com itens do tipo certo.
expected-text = Precisa ser um texto.
expected-integer = Precisa ser um número inteiro.
expected-boolean = Precisa ser true ou false.
too-long = Use no máximo { $max } caracteres.
wrong-length = Use de { $min } a { $max } caracteres.
out-of-range = Use um número inteiro de { $min } a { $max }.
too-many-items = Passa do limite de { $max } itens.
invalid-choice = Use um destes valores: { $choices }.
control-characters = Não use quebras de linha nem caracteres de controle.
invalid-email = Informe um e-mail como nome@empresa.com.br.
invalid-cursor = Use o nextCursor da página anterior, sem alterar.
invalid-time = Use data e hora como 2026-10-18T12:00:00.000Z.
time-without-zone = Sem o fuso, a hora é ambígua. Use 2026-10-18T12:00:00Z ou 2026-10-18T09:00:00-03:00.

## Endpoints

url-invalid = A URL é inválida. Use o endereço completo, sem espaços, como https://erp.example.com/steel.
url-not-https = A URL precisa começar com https://.
url-credentials = Não coloque usuário e senha na URL.
url-private-host = A URL aponta para um endereço privado, local ou de loopback. Use um endereço público.
url-dns-failed = Não foi possível resolver o domínio da URL.
url-not-https-hint = Para usar http:// na rede interna, quem cuida do servidor define STEEL_ALLOW_HTTP e STEEL_ALLOW_NETWORKS.
url-private-host-hint = Se o sistema fica na rede interna, quem cuida do servidor pode liberar essa rede em STEEL_ALLOW_NETWORKS.
endpoint-limit = O workspace já tem { $max } endpoints, que é o limite. Remova um, ou assine mais eventos em um que já existe.
no-subscriptions = Escolha pelo menos um evento.
secret-unreadable = O segredo guardado não pôde ser lido. Troque o segredo para gerar outro.

## Events and their types

invalid-event-type = “{ $name }” não é um nome de tipo válido. Use partes separadas por ponto, com letras sem acento, números, _ e -.
reserved-event-type = Os tipos steel.* são reservados.
unknown-event-type = O tipo { $name } não está no catálogo. Confira o nome, ou cadastre o tipo antes.
type-limit = O catálogo já tem { $max } tipos, que é o limite. Remova os que não são usados.
invalid-schema = O JSON Schema é inválido: { $cause }.
invalid-schema-at = O JSON Schema é inválido em { $place }: { $cause }.
schema-required = Para conferir os dados, o tipo precisa de um schema.
schema-mismatch = Os dados não seguem o schema do tipo: { $cause }.
schema-mismatch-here = Os dados não seguem o schema do tipo, neste campo ou dentro dele.
schema-too-costly = Conferir estes dados com o schema do tipo demoraria demais. Simplifique o schema ou os padrões dele, ou desligue a conferência.
idempotency-conflict = Esta chave já foi usada, com outro conteúdo, no evento { $event }. Use uma chave para cada evento.
idempotency-keys-differ = O cabeçalho Idempotency-Key traz outra chave. Envie só uma.
idempotency-header-in-batch = Um lote não aceita o cabeçalho Idempotency-Key. Ponha um idempotencyKey em cada evento.
header-not-utf8 = O cabeçalho Idempotency-Key precisa estar em UTF-8.
schema-too-complex = O schema passa do limite de { $max } referências e combinações ($ref, allOf, if…).
rule-type = o valor precisa ser { $sort }
rule-required = falta o campo { $name }
rule-constant = o valor precisa ser { $value }
rule-enum = o valor precisa ser um de { $values }
rule-format = o valor precisa estar no formato “{ $format }”
rule-pattern = o valor precisa seguir o padrão “{ $pattern }”
rule-minimum = o valor precisa ser no mínimo { $limit }
rule-maximum = o valor pode ser no máximo { $limit }
rule-above = o valor precisa ser maior que { $limit }
rule-below = o valor precisa ser menor que { $limit }
rule-multiple = o valor precisa ser múltiplo de { $factor }
rule-at-least = o valor precisa ter pelo menos { $amount }
rule-at-most = o valor pode ter no máximo { $amount }
count-characters = { $n ->
        [1] { $count } caractere
       *[other] { $count } caracteres
    }
count-items = { $n ->
        [1] { $count } item
       *[other] { $count } itens
    }
count-fields = { $n ->
        [1] { $count } campo
       *[other] { $count } campos
    }
rule-unexpected = { $n ->
        [1] o campo { $names } não é permitido
       *[other] os campos { $names } não são permitidos
    }
rule-unique = a lista não pode ter itens repetidos
rule-names = o nome de um campo não é aceito, pois { $rule }
rule-no-branch = o valor não segue nenhuma das opções de “{ $keyword }”
rule-several-branches = o valor segue mais de uma das opções de “oneOf”
rule-nothing = nenhum valor é permitido aqui
rule-other = o valor não cumpre a regra “{ $keyword }”
rule-outside = ele depende de { $uri }, e só valem referências para dentro do próprio schema
rule-nowhere = uma referência aponta para “{ $target }”, que não existe
rule-draft = { $uri } não é uma versão conhecida do JSON Schema
rule-bad-reference = uma referência ou um identificador está mal escrito
rule-bad-pattern = uma expressão regular está errada, é grande demais ou usa um recurso que não aceitamos, como (?=…)

## Accounts

wrong-login = E-mail ou senha incorretos.
wrong-password = Senha incorreta.
rate-limited =
    { $n ->
        [1] Muitas tentativas. Tente de novo em { $count } segundo.
       *[other] Muitas tentativas. Tente de novo em { $count } segundos.
    }
no-workspace = Sua conta não faz parte de nenhum workspace. Peça um convite a um administrador.
no-such-account = Nenhuma conta tem o e-mail { $email }.
choose-workspace = Escolha um dos workspaces dessa pessoa: [{ $slugs }].
link-dead = Este link já foi usado, venceu ou foi cancelado. Peça outro a quem o enviou.
setup-link-dead = Este link venceu ou foi substituído. Gere outro no servidor com steel admin setup-link.
unknown-time-zone = Escolha um fuso horário da lista.
owners-only = Só um dono pode nomear, alterar ou remover outro dono.
last-owner = O workspace precisa de pelo menos um dono. Nomeie outro antes.
workspace-name-taken = Outro workspace já tem este nome. Escolha um diferente.
workspace-name-differs = Este não é o nome do workspace. Digite-o exatamente como aparece.
last-workspace = O último workspace não pode ser excluído. Crie outro antes.
already-a-member = Esta pessoa já faz parte do workspace.
reset-not-allowed = A senha desta pessoa dá acessos que você não tem. Peça a um dono, ou use steel admin reset-password no servidor.

## The feed and device login
cursor-expired = Esta posição não existe mais: os eventos expiraram ou um backup foi restaurado. Recomece sem cursor, ou com since.
type-not-in-key = Esta chave não lê eventos { $name }. Crie outra em Ajustes › Integrações.
device-code-unknown = Este código não existe ou já expirou. Confira-o no terminal, ou rode steel login de novo.
device-code-expired = Este pedido de login expirou ou já foi usado. Peça outro.
device-pending = O login ainda não foi aprovado.
device-slow-down = Espere o intervalo indicado entre as consultas.
device-denied = O login foi recusado.

## The API's description
api-intro = Envie o token em Authorization: Bearer. Um sucesso traz o resultado em data; um erro traz message e error.code.
api-error = Um erro, com a causa
api-publish = Publica um evento. Repetir a idempotencyKey não cria outro
api-batch = Publica até 1.000 eventos: todos ou nenhum
api-feed = Lê os eventos em ordem, a partir de cursor. Com wait, espera esses segundos pelo próximo
api-search = Busca os eventos cujos dados têm todas as palavras de q, a partir do mais recente
api-event = Mostra um evento e as suas entregas
api-types = Lista o catálogo de eventos
api-type = Mostra um tipo, com exemplo e schema
api-put-type = Cria ou altera um tipo. O que não for enviado fica como está
api-remove-type = Tira um tipo do catálogo
api-endpoints = Lista os endpoints, do mais antigo ao mais novo
api-create-endpoint = Cadastra um endpoint e devolve o seu segredo
api-endpoint = Mostra um endpoint
api-update-endpoint = Altera, ativa ou desativa um endpoint
api-remove-endpoint = Remove um endpoint. O log continua
api-test = Envia um steel.ping e espera o resultado
api-reveal = Revela o segredo. Fica na auditoria
api-rotate = Troca o segredo. O anterior ainda assina por overlapSeconds (um dia, por padrão)
api-deliveries = Lista as entregas, da mais nova à mais antiga
api-delivery = Mostra uma entrega e cada tentativa
api-retry = Pede mais uma tentativa
api-trigger = Envia o exemplo de um tipo a quem escuta e, se indicado, a um endpoint
api-send-event = Envia um evento guardado a um endpoint que não o recebeu, mesmo que ele não o assine
api-listen = Transmite os eventos como server-sent events. Last-Event-ID retoma de onde parou
api-me = Mostra de quem é o token
api-revoke = Revoga o próprio token
api-device = Começa um login, que uma pessoa aprova no navegador
api-device-token = Entrega o token, uma vez, depois da aprovação
endpoint-is-off = Este endpoint está desativado. Ative-o primeiro.
event-already-sent = Este endpoint já tem uma entrega deste evento, a { $delivery }. Para repetir o envio, reenvie essa entrega.
ping-is-for-one = Um steel.ping vale só para o endpoint que foi testado. Envie um teste ao outro endpoint.

## Bulk sends
period-reversed = O fim do período vem antes do começo.
invalid-count = Esta não é uma contagem concluída. Conte de novo.
count-mismatch = Esta contagem foi feita para outro webhook, ação, período ou tipos, então nada foi enviado. Peça o mesmo que na contagem, ou conte de novo.
count-outdated = O webhook foi alterado depois da contagem, então nada foi enviado. Confira a nova contagem.
already-delivered = Esta entrega já chegou, então não há o que descartar.
secret-is-rotated = O segredo só pode ser escolhido no cadastro. Para trocá-lo, use POST …/secret.
api-recover = Envia de novo o que falhou ou não foi enviado, do mais antigo ao mais novo. dryRun só conta
api-replay = Envia os eventos guardados de um período, já entregues ou não. dryRun só conta
api-bulk-sends = Mostra o andamento dos envios em massa
api-bulk-cancel = Cancela os envios em massa
api-bulk-cancel-one = Parar um envio em massa
api-discard = Desiste de uma entrega

## Endpoint options
api-preview = Testa um filtro e um modelo num evento recente ou de exemplo, sem enviar nada
header-name-invalid = “{ $name }” não é um nome de cabeçalho: use letras, números e hífens.
header-reserved = O cabeçalho { $name } é definido pelo Steel e não pode ser trocado.
header-value-invalid = O valor de { $name } deve ter uma linha só, sem acentos.
header-line-invalid = Escreva um cabeçalho por linha, assim: Nome: valor
header-replaced-and-removed = Este cabeçalho tem um valor novo e também está marcado para remover. Escolha um dos dois.
header-clashes-with-oauth2 = O OAuth2 já envia o cabeçalho Authorization. Use um ou outro.
credentials-do-not-move = O endereço mudou de servidor, e as credenciais guardadas não vão junto. Informe-as de novo ou remova-as.
headers-do-not-move = O endereço mudou de servidor, e os cabeçalhos guardados não vão junto. Informe de novo ou remova: { $names }.
url-is-masked = Esta URL tem uma parte oculta. Digite a URL inteira, com a chave.
url-is-lost = A parte secreta desta URL se perdeu com a chave mestra. Digite a URL inteira de novo.
url-needed-to-show = Para que a URL deixe de ser secreta, digite-a inteira de novo.
pem-no-certificate = Não há um certificado PEM aqui. Ele começa com -----BEGIN CERTIFICATE-----.
pem-bad-certificate = O certificado está danificado ou não é X.509 versão 3.
pem-no-key = Não há uma chave privada PEM utilizável aqui. Ela não pode ter senha.
pem-mismatch = Esta chave não é a do certificado.
secret-not-base64 = O Standard Webhooks exige um segredo em base 64. Troque o segredo deste endpoint antes.
rate-out-of-range = Use um número de 0,01 a 10000.
ambiguous-number = Escreva milhares sem separador, como em 1000. Para uma fração, use menos ou mais de três casas.
ambiguous-number-in-text = { $number } pode ser lido de duas formas. Escreva milhares sem separador, como em 1000. Para uma fração, use menos ou mais de três casas.
template-syntax = Erro de sintaxe na linha { $line }, coluna { $column }: “{ $near }” não era esperado aqui.
template-syntax-operator = Erro de sintaxe na linha { $line }, coluna { $column }, em “{ $near }”. Compare com == ou !=, e combine condições com and, or e not.
template-syntax-at-end = Erro de sintaxe na linha { $line }, coluna { $column }: o texto não pode terminar em “{ $near }”. Veja se falta um valor, ou fechar um parêntese ou um bloco.
template-syntax-unfinished = Erro de sintaxe na linha { $line }, coluna { $column }: algo ficou incompleto. Veja se falta fechar aspas, um parêntese ou um bloco.
template-unknown-name = Linha { $line }, coluna { $column }: “{ $name }” não existe. Use id, type, createdAt, workspaceId ou data; um texto vai entre aspas.
template-unknown-function = Linha { $line }, coluna { $column }: “{ $name }” não está entre as funções permitidas.
template-not-allowed = Linha { $line }, coluna { $column }: isto não é permitido. Os blocos aceitos são if, for e set.
template-inside-quotes = Linha { $line }, coluna { $column }: um valor já traz as próprias aspas, então não pode ficar dentro de outras. Para juntar textos, use "Pedido " ~ data.id.
template-fails = O modelo falha mesmo com um evento vazio: { $cause }.
fault-at-line = na linha { $line }, { $cause }
fault-does-not-compile = o texto guardado não é mais aceito
fault-too-costly = o cálculo gasta tempo ou memória demais
fault-too-deep = um valor tem níveis de aninhamento demais
fault-undefined = é usado um valor que não existe neste evento
fault-arguments = uma função recebeu argumentos a mais ou a menos
fault-unpack = um valor não tem uma parte para cada nome do for ou do set
fault-operation = uma operação não serve para os valores que recebeu, como ao dividir por zero, somar texto com número ou converter um texto que não é número
fault-too-large = o corpo gerado passa de 2 MiB
fault-not-json = o corpo gerado não é JSON (linha { $line }, coluna { $column } dele)
fault-not-a-number = a conta precisa de um número, e recebeu { $sort }
fault-incomparable = não é possível comparar { $left } com { $right }
recorded-earlier = uma versão anterior registrou “{ $words }”
sort-missing = um valor ausente
sort-null = null
sort-boolean = um booleano
sort-number = um número
sort-integer = um número inteiro
sort-text = um texto
sort-list = uma lista
sort-object = um objeto
either = { $first } ou { $second }

## The installation
api-erase = Apaga o conteúdo de um evento e as respostas a ele, e descarta o que estiver na fila
api-create-erasure = Conta os eventos que têm exatamente este texto e, sem dryRun, começa a apagar o conteúdo deles
api-erasure = Mostra o andamento de um apagamento
api-confirm-erasure = Começa a apagar exatamente os eventos que um dryRun contou
erasure-still-counting = A contagem não terminou, então nada foi apagado. Conte de novo.
event-is-erased = O conteúdo deste evento foi apagado, então não há o que reenviar.
disk-full = O disco do servidor está quase cheio, e nada foi gravado. Tente de novo em instantes.
sending-held = Os envios estão suspensos desde que um backup foi restaurado. Um dono pode retomá-los.
wrong-code = Código incorreto ou já usado. Espere o próximo, e confira o relógio do celular.
