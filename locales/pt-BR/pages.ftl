## Dates, as strftime patterns, and spans of time

format-exact = %d/%m/%Y %H:%M:%S
format-date = %d/%m/%Y
decimal-mark = ,
format-moment = %d/%m, %H:%M
format-today = hoje, %H:%M
format-yesterday = ontem, %H:%M
format-day = %d/%m
format-hour = %H:%M
just-now = agora
time-ago = há { $span }
time-ahead = em { $span }
days =
    { $n ->
        [1] { $count } dia
       *[other] { $count } dias
    }
never = Nunca

## Navigation

skip-to-content = Pular para o conteúdo
menu = Menu
activity = Atividade
overview = Visão geral
events = Eventos
deliveries = Entregas
settings = Ajustes
integrations = Integrações
webhooks = Webhooks
catalogue = Catálogo de eventos
members = Membros
audit = Auditoria
account = Minha conta
log-out = Sair
newest = Mais recentes
older = Mais antigos

## Common words

actions = Ações
save = Salvar
create = Criar
cancel = Cancelar
done = Concluir
edit = Editar
edit-named = Editar { $name }
remove = Remover
remove-named = Remover “{ $name }”?
more = Mais
copy = Copiar
copied = Copiado.
name = Nome
email = E-mail
description = Descrição
description-optional = Descrição (opcional)
details = Detalhes
see-details = Ver detalhes
when = Quando
go-back = Voltar

## Notices and errors

notice-saved = Alterações salvas.
notice-nothing-changed = Nada foi alterado.
notice-removed = Removido.
notice-workspace-deleted = O workspace foi excluído.
notice-revoked = Acesso revogado.
notice-switched-on = Webhook ativado.
notice-switched-off = Webhook desativado. Os eventos que chegarem ficam guardados.
notice-password-changed = Senha alterada. As outras sessões foram encerradas.
notice-password-then-code = Senha alterada. Para entrar, falta o código do segundo fator.
notice-code-too-late = O pedido do código venceu ou foi substituído. Entre de novo com a senha.
notice-session-ended = Sessão encerrada.
offline = Sem resposta do servidor. Confira a conexão e tente de novo.
copy-first = Você ainda não copiou. Copie, ou use Concluir para fechar.
error-title = Não foi possível continuar
error-not-found = Não encontrado
form-from-elsewhere = Este formulário veio de outro site e foi recusado.
form-already-sent = Este formulário já foi enviado, e nada foi feito de novo. Para repetir a ação, abra a página outra vez.
edit-conflict = { $change } Nada foi salvo. Para ficar com o seu valor, salve de novo.
changed-meanwhile = { $change } Nada foi salvo. Confira se as suas alterações ainda valem e salve de novo.
field-was-changed = Este campo foi alterado depois que você abriu o formulário, e agora é “{ $value }”.
field-was-cleared = Este campo foi alterado depois que você abriu o formulário, e agora está vazio.
secret-field-was-changed = O valor guardado foi alterado depois que você abriu o formulário.
form-outdated = Esta página ficou desatualizada, talvez porque você entrou de novo em outra aba. Recarregue e tente de novo.

## Keeping what was typed, and live pages

form-too-large = O formulário é grande demais e não foi enviado. Diminua o texto mais longo e tente de novo.
form-not-read = O formulário é grande demais e não foi lido. Volte à página anterior pelo navegador, diminua o texto mais longo e tente de novo.
discard-typed-question = Descartar o que você preencheu?
keep-editing = Continuar editando
discard-typed = Descartar e fechar
session-ended = Sua sessão terminou.
log-in-and-resend = Sua sessão terminou, e nada foi salvo. O que você preencheu continua aqui: entre em outra aba, volte a esta e envie de novo.
log-in-another-tab = Entrar em outra aba
log-in-again = Entrar de novo
form-kept = Falta enviar
form-kept-text = Este formulário foi aberto em uma sessão anterior, e nada foi salvo ainda. O que você preencheu continua aqui, e será enviado como { $email }.
send-form-again = Enviar de novo
reload = Recarregar
drawn-at = Dados de { $time }.
paused-dialog = Atualização pausada enquanto a janela estiver aberta.
paused-selection = Atualização pausada enquanto houver algo selecionado.
paused-offline = Atualização pausada: o servidor não responde. Ela volta sozinha.
paused-session = Atualização pausada: sua sessão terminou.
paused-refused = Atualização pausada: esta página não existe mais, ou você perdeu o acesso a ela.

## Getting in

setup-title = Boas-vindas
setup-intro = Crie a conta de quem será dono desta instalação. Depois você convida o resto da equipe.
your-name = Seu nome
password = Senha
password-help = Pelo menos 8 caracteres. Uma frase é mais forte e mais fácil de lembrar.
company-name = Nome da empresa
company-help = Será o nome do primeiro workspace.
create-account = Criar conta
log-in = Entrar
not-set-up = Esta instalação ainda não tem dono. Abra o link que o servidor mostrou ao iniciar, ou gere outro no servidor com:
forgot-password = Esqueci a senha
forgot-password-help = Peça um link de nova senha a um administrador, em Ajustes › Membros. Quem cuida do servidor também pode gerar um com
invitation-title = Convite para { $workspace }
invitation-intro = Este convite é para { $email }, com o papel de { $role }.
existing-password-help = Você já tem uma conta com este e-mail. Use a senha dela.
accept-invitation = Aceitar convite
new-password = Nova senha
reset-intro = Escolha uma nova senha para { $email }. As sessões e os tokens pessoais da conta serão encerrados.

## Overview

first-steps = Três passos até a primeira entrega
step-done = Feito
step-endpoint = Cadastre um webhook
step-endpoint-help = É o endereço do sistema que vai receber os eventos, como o seu ERP.
step-key = Crie uma chave de publicação
step-publish = Publique um evento
step-publish-help = Ponha a chave na variável STEEL_TOKEN e rode este comando, ou peça isso a quem desenvolve o seu software.
needs-attention = Precisa de atenção
all-well = Tudo certo: nenhum endpoint está falhando e nada ficou para trás.
well-but-for-removed = { $n ->
        [1] Nenhum endpoint está falhando. { $count } entrega deste período não chegou, e o endpoint dela foi removido.
       *[other] Nenhum endpoint está falhando. { $count } entregas deste período não chegaram, e eram de endpoints já removidos.
    }
well-with-queue = Nenhum endpoint está falhando. O que falta entregar está na fila.
no-webhooks-left = Não há mais nenhum webhook cadastrado, então os novos eventos não são enviados a ninguém.
queue = Fila
queued-count =
    { $n ->
        [1] { $count } entrega na fila
       *[other] { $count } entregas na fila
    }
delivered = Entregues
failed = Falharam
not-sent = Não enviadas
response-p95 = Resposta (p95)
range-day = 24 h
range-week = 7 dias
range-month = 30 dias
chart-summary = entregues { $delivered }, falharam { $failed }, na fila { $queued }, não enviadas { $skipped }
chart-since = Entregas criadas desde { $time }, sem contar os testes. A fila inclui as mais antigas.

## Events

event = Evento
events-intro = Tudo o que o seu software publicou, e para onde foi.
search-events = Buscar por id ou por palavras nos dados
data = Dados
test = Teste
period = Período
any-time = Qualquer período
last-hour = Última hora
last-day = Últimas 24 horas
last-week = Últimos 7 dias
last-month = Últimos 30 dias
day = Dia
invalid-day = Use um dia como 2026-10-18.
filter = Filtrar
no-events = Nenhum evento encontrado
no-events-help = Se ele deveria estar aqui, amplie os filtros ou veja em Integrações se a publicação foi recusada.
searched-until = A busca já voltou até { $time }. Ainda há eventos mais antigos.
go-on-searching = Continuar a busca
some-words-only = Nenhum evento tem todas as palavras. Estes têm algumas delas.
no-older-events = Nenhum evento mais antigo foi encontrado.
erase-matches = Apagar eventos com este texto…
erase-by-text = Apagar os dados de uma pessoa
erase-by-text-intro = Para um pedido da LGPD: apaga o conteúdo de todos os eventos que citam alguém, de qualquer tipo ou período.
exact-text = Texto exato
exact-text-help = Um CPF, um e-mail ou um nome, como está nos dados; só maiúsculas e minúsculas não fazem diferença. ana@x.com não inclui mariana@x.com, e um nome só conta se for todo o valor de um campo. Se o CPF aparece com e sem pontuação, apague uma forma de cada vez.
count-events = Contar eventos
erasure-counting = Contando: { $count } até agora
erasure-no-match = Nenhum evento tem exatamente “{ $text }”
erasure-no-match-help = A busca também acha o texto dentro de outros maiores, em nomes de campos, em outra ordem ou com outros acentos e pontuação. Esses eventos podem ser de outra pessoa, e por isso ficam de fora.
erasure-counted = { $n ->
    [one] { $count } evento tem exatamente “{ $text }”
   *[other] { $count } eventos têm exatamente “{ $text }”
  }
erasure-sample = Estes são os mais recentes.
erasure-consequence = Todo o conteúdo de cada evento contado e as respostas a ele somem de vez, e o que ainda não foi entregue é descartado. Eventos que chegaram depois do início da contagem ficam de fora. Os backups já feitos continuam com os dados até serem substituídos: três dias, por padrão.
erasure-keeps-keys = As chaves de idempotência não são apagadas: cada uma fica no banco até o evento expirar. Se o seu software põe dados pessoais nelas, eles continuam lá até então.
erase-events = { $n ->
    [one] Apagar { $count } evento
   *[other] Apagar { $count } eventos
  }
erasure-not-confirmed = Esta contagem não foi confirmada, então nada foi apagado.
erasure-progress = Apagando: { $count } de { $total }.
erasure-goes-on = O apagamento continua sozinho se você sair desta página ou se o servidor reiniciar.
erasure-counted-at = Momento da contagem: { $time }. Os eventos que chegaram depois ficaram de fora; para incluí-los, conte de novo.
erasure-done = { $n ->
    [0] Não havia nada a apagar.
    [one] O conteúdo de { $count } evento foi apagado.
   *[other] O conteúdo de { $count } eventos foi apagado.
  }
erasure-look-again = Atualizar
erase-another-text = Apagar outro texto
no-subscribers = Sem assinantes
no-subscribers-help = Nenhum webhook assinava este tipo quando o evento foi publicado, então ele não foi enviado a ninguém.
unsent-filtered = Barrado pelo filtro
unsent-filtered-help = Todo webhook que assinava este tipo tinha um filtro que não deixou este evento passar.
unsent-listeners = Disparado sem endpoint
unsent-listeners-help = Um evento de teste não vai para os assinantes do tipo. Como nenhum endpoint foi escolhido, só quem estava com steel listen aberto o recebeu.
unsent-unknown = Sem entregas
unsent-unknown-help = Este evento não foi enviado a nenhum webhook.
where-it-went = Para onde foi
send-event = Enviar a um endpoint
send-event-intro = Só este evento é enviado, mesmo que o endpoint não assine o tipo ou que o filtro dele não o deixe passar.
send-event-help = A lista tem os endpoints ativos que ainda não têm uma entrega deste evento.
choose-endpoint = Escolha um endpoint
send-now = Enviar
notice-event-queued = O evento entrou na fila do endpoint.
newest-deliveries-only = Estas são as { $count } entregas mais recentes deste evento.
see-older-deliveries = Ver as mais antigas
body = Corpo
download-body = Baixar como foi enviado
body-cut = O corpo é grande, então só o começo aparece aqui.

## Deliveries

delivery = Entrega
deliveries-intro = Cada evento a caminho de cada endpoint. A lista se atualiza sozinha.
status = Situação
status-pending = Na fila
status-succeeded = Entregue
status-retrying = Tentando de novo
status-failed = Falhou
status-skipped = Não enviado
any-status = Qualquer situação
all-queued = Na fila ou tentando
all-undelivered = Falhou ou não enviado
all-endpoints = Todos os endpoints
search-event-id = Buscar por id do evento ou da entrega
attempts = Tentativas
attempts-of = { $made } de { $all }
next-attempt = próxima { $when }
attempt-on-its-way = há uma tentativa a caminho
owed-at = vai de novo sozinha { $when }
owed-when-back = vai sozinha quando o endpoint voltar
owed-after-probe = vai sozinha quando o endpoint voltar; próxima sondagem { $when }
owed-no-need = Não é preciso reenviar:
result = Resultado
created = Criada em
resend = Reenviar
resend-again-title = Enviar uma segunda cópia?
resend-again-consequence = Esta entrega já chegou. Se você a reenviar, { $name } recebe o mesmo evento mais uma vez.
resend-again = Reenviar mesmo assim
resend-delivered = Reenvio entregue:
resend-failed = O reenvio falhou.
resend-filtered = Nada foi reenviado.
resend-had-arrived = Esta entrega chegou nesse meio-tempo. Para enviá-la mais uma vez mesmo assim, use Reenviar.
resend-had-changed = Esta entrega mudou depois que a página foi aberta. Veja abaixo como ela está agora.
http-in = HTTP { $status } em { $count } ms.
manual = manual
raw-error = Erro técnico:
sent-to = Enviada para
reply = Resposta do endpoint:
no-reply = Sem corpo de resposta.
no-attempts = Nenhuma tentativa foi feita.
copy-as-curl = Copiar como curl
copy-as-curl-help = Repete esta entrega a partir do seu terminal. Antes, ponha o segredo do endpoint na variável STEEL_WEBHOOK_SECRET.
no-deliveries = Nenhuma entrega ainda
no-deliveries-help = Elas aparecem aqui assim que o seu software publica um evento que algum webhook recebe, ou quando você envia um teste.
no-matches = Nada com esses filtros
no-matches-help = Tente um período maior ou outra situação.
clear-filters = Limpar filtros

## Why a delivery failed, and what to do

why-disabled = Endpoint desativado
why-deleted = Endpoint removido
fix-deleted = Ele foi removido antes do envio, e esta entrega não pode mais ser feita.
why-timeout = Sem resposta a tempo
fix-timeout = O sistema de destino demorou demais. Ele deve responder logo e processar o evento depois, numa fila. Confira também se um firewall descarta a conexão.
why-blocked = Endereço bloqueado
why-secret = Segredo ilegível
why-redirect = A URL redireciona ({ $status })
fix-redirect = Redirecionamentos não são seguidos. Cadastre a URL final; a diferença costuma ser a barra no fim ou o www.
fix-redirect-to = Redirecionamentos não são seguidos. O destino aponta para { $location }; se for esse o endereço certo, troque a URL do webhook por ele, completando o que estiver oculto.
why-unauthorized = Acesso recusado ({ $status })
fix-unauthorized = Em geral o destino está com outro segredo, por exemplo depois de Trocar segredo. Compare os quatro últimos caracteres, e confira se a rota exige login.
why-no-route = Rota não encontrada ({ $status })
fix-no-route = O servidor respondeu, mas não aceita POST nesse caminho. Confira a URL com quem cuida do sistema de destino.
why-too-large = Evento grande demais ({ $status })
fix-too-large = Aumente o limite de tamanho de requisição no sistema de destino, ou no proxy à frente dele.
why-too-many = Requisições demais ({ $status })
fix-too-many = O destino pediu um ritmo menor. Se isso se repetir, aumente o limite dele.
why-unavailable = Sistema fora do ar ({ $status })
fix-unavailable = O servidor de destino responde, mas a aplicação por trás dele não. Confira se ela está rodando.
why-crashed = Erro no sistema de destino ({ $status })
fix-crashed = O evento chegou, mas deu erro lá. Mostre a resposta e o horário a quem cuida desse sistema.
why-rejected = Evento recusado ({ $status })
fix-rejected = O destino não aceitou o conteúdo. A resposta dele, nos detalhes da entrega, costuma dizer por quê.
why-dns = Domínio não encontrado
fix-dns = Confira se o nome na URL está certo e se o domínio continua registrado no DNS.
why-refused = Conexão recusada
fix-refused = Nada atende nesse endereço e porta. Confira se o sistema de destino está ligado e se a porta da URL está certa.
why-unreachable = Servidor inacessível
fix-unreachable = Não há caminho até o destino. Confira a rede e o firewall dos dois lados.
why-closed = Conexão interrompida
fix-closed = O destino fechou a conexão sem responder. Veja nos registros dele se a aplicação caiu.
why-expired = Certificado vencido
fix-expired = Renove o certificado HTTPS do sistema de destino e envie um teste.
why-untrusted = Certificado incompleto ou desconhecido
fix-untrusted = Em geral falta a cadeia intermediária: instale o arquivo fullchain no destino. Se a autoridade é interna, quem cuida do servidor a informa em STEEL_CA_FILE.
why-misnamed = Certificado de outro domínio
fix-misnamed = Use na URL o nome que está no certificado, ou emita um certificado para este nome.
why-bad-certificate = Certificado inválido
fix-bad-certificate = Instale no destino um certificado de servidor emitido por uma autoridade; um autoassinado não serve.
why-tls = Falha na conexão segura
fix-tls = Confira se essa porta atende HTTPS, com TLS 1.2 ou mais novo e cifras atuais.
why-network = Falha de rede
fix-network = Mostre o erro técnico, nos detalhes da entrega, a quem cuida do sistema de destino.

## Webhooks

new-webhook = Novo webhook
edit-webhook = Editar webhook
places-used = { $used } de { $max } endpoints
places-left =
    { $n ->
        [1] cabe mais { $count }
       *[other] cabem mais { $count }
    }
no-places-left = para cadastrar outro, remova um
no-webhooks = Nenhum webhook ainda
no-webhooks-help = Um webhook avisa outro sistema, como o seu ERP, sempre que algo acontece. Clique em Novo webhook e informe o endereço dele.
active = Ativo
disabled = Desativado
failing-since = Falhando desde { $time }
and-more = e mais { $count }
secret = Segredo
last-success = Última entrega com sucesso
no-success-yet = Nenhum evento entregue ainda
send-test = Enviar teste
test-delivered = Teste entregue:
test-failed = O teste falhou.
ping-default-body = O teste usa o corpo padrão, porque o steel.ping não tem os dados de que o modelo precisa ({ $error }). Para ver o modelo em ação, dispare o exemplo de um tipo do catálogo.
still-queued =
    { $n ->
        [1] { $count } entrega segue na fila.
       *[other] { $count } entregas seguem na fila.
    }
retrying-count = { $n ->
        [1] { $count } entrega ainda não chegou, e será tentada de novo sozinha.
       *[other] { $count } entregas ainda não chegaram, e serão tentadas de novo sozinhas.
    }
auto-disabled = Desativado automaticamente, depois de falhar por muito tempo.
failed-count =
    { $n ->
        [1] { $count } entrega falhou e está guardada.
       *[other] { $count } entregas falharam e estão guardadas.
    }
skipped-count =
    { $n ->
        [1] { $count } evento não foi enviado enquanto o webhook estava desativado.
       *[other] { $count } eventos não foram enviados enquanto o webhook estava desativado.
    }
see-undelivered = Ver quais
on-hold = O destino pediu uma pausa até { $time }. Um teste com sucesso a encerra antes.
endpoint-url = URL do endpoint
endpoint-url-help = Um endereço https:// público. Quem cuida do sistema de destino sabe qual é.
hidden-url-help = A URL guardada é um segredo e não é mostrada. Em branco, ela continua; para trocá-la, digite a nova inteira.
description-example = ERP financeiro
all-events = Todos os eventos
all-events-help = Inclusive os tipos que vierem depois.
advanced = Avançado
patterns = Assinar por prefixo
patterns-help = Separados por vírgula. Um prefixo inclui os tipos que vierem depois.
patterns-beside-all-events = “Todos os eventos” está marcado e já inclui estes. Desmarque-o para assinar só estes, ou deixe este campo em branco.
own-secret = Usar um segredo que o destino já tem
own-secret-help = Em branco, geramos um novo.
register = Cadastrar
signing-secret = Segredo de assinatura
signing-secret-advice = Com ele, o sistema de destino confere que cada evento veio mesmo daqui. Guarde-o lá, numa variável de ambiente ou num cofre. Você pode vê-lo de novo em Revelar segredo.
reveal-secret = Revelar segredo
rotate-secret = Trocar segredo
rotate-question = Até quando o segredo atual de “{ $name }” deve valer?
rotate-overlap = Por mais 24 horas
rotate-overlap-help = As entregas saem assinadas com os dois, e você atualiza o destino sem perder nada.
rotate-overlap-single-help = O X-Signature leva uma assinatura só, e continua com o segredo antigo até o fim do prazo. Se o destino confere esse cabeçalho, faça-o aceitar os dois segredos, ou troque lá nessa hora. O Steel-Signature leva as duas.
rotate-now = Invalidar agora
rotate-now-help = Use se o segredo vazou. Todos os anteriores deixam de valer, e o destino recusa as entregas até receber o novo.
overlap-running = O segredo anterior { $hint } ainda assina até { $time }.
overlap-makes-x-signature = Até lá, o X-Signature é feito só com ele.
secret-rotated-meanwhile = O segredo foi trocado depois que você abriu esta janela, e não foi trocado de novo. Veja o atual em Revelar segredo, ou troque mais uma vez.
remove-webhook-consequence = Ele para de receber eventos, o que está na fila não será enviado e o segredo é apagado. O histórico continua em Entregas. Para só dar uma pausa, desligue o interruptor Ativo.

## Integrations

integrations-intro = As credenciais com que outros programas falam com o Steel.
keys = Chaves
keys-help = É com uma chave que o seu software publica eventos. Ela pertence ao workspace e não expira.
new-key = Nova chave
no-keys = Nenhuma chave ainda
no-keys-help = Crie uma para cada sistema, e assim você pode revogar uma sem parar os outros.
tokens = Tokens pessoais
tokens-help = Para a API e a linha de comando. Agem em nome de uma pessoa e expiram.
new-token = Novo token
no-tokens = Nenhum token pessoal
no-tokens-help = Você só precisa de um para usar a API em scripts.
access = Acesso
last-use = Último uso
last-refusal = Última recusa
expires = Expira
expired = Expirou
token-kind-read = Leitura
token-kind-write = Leitura e escrita
token-kind-publish = Publicação
token-name-help = Algo que lembre onde ele é usado.
token-read-help = Consulta webhooks, eventos e entregas.
token-write-help = Também altera webhooks, revela segredos e publica eventos.
token-member-help = Com o papel de Membro, este acesso só consulta o catálogo de eventos. Para ver webhooks e eventos, ou usar steel listen, é preciso ser administrador.
token-catalogue-only = Só o catálogo
token-days = Validade, em dias
token-days-help = No máximo 365.
token-created = Credencial de “{ $name }”
token-advice = Copie agora e guarde em lugar seguro: ela não aparece de novo.
revoke = Revogar
revoke-named = Revogar “{ $name }”?
revoke-consequence = O programa que usa esta credencial passa a ser recusado na hora.

## Catalogue

catalogue-intro = Os tipos que um webhook pode assinar. Um tipo novo entra aqui sozinho ao ser publicado.
module-communication = Comunicação
module-platform = Plataforma
no-module = Sem módulo
new-type = Novo tipo
type-exists = Este tipo já está no catálogo.
type-name-help = Partes separadas por ponto, sem acentos nem espaços.
module-optional = Módulo (opcional)
module-help = O grupo em que ele aparece nas listas.
example = Exemplo
example-optional = Exemplo (opcional)
example-help = Um objeto JSON com dados fictícios. Todos os membros podem vê-lo.
no-example = Este tipo ainda não tem exemplo. Dados reais nunca viram exemplo.
schema-optional = JSON Schema (opcional)
no-schema = Este tipo não tem schema, e aceita qualquer objeto.
enforce-schema = Recusar eventos fora do schema
enforce-schema-help = Quem publica recebe um erro, e o evento não é guardado.
schema-enforced = Schema obrigatório
remove-type-consequence = A descrição, o exemplo e o schema são apagados. Os eventos e as assinaturas continuam, e o tipo volta se for publicado de novo.
tidy = Remover tipos iniciais sem uso
tidy-title =
    { $n ->
        [1] Remover { $count } tipo inicial?
       *[other] Remover { $count } tipos iniciais?
    }
tidy-consequence = Saem os tipos iniciais que nunca foram publicados nem editados, e que nenhum webhook assina pelo nome.
notice-types-kept = Ficaram os tipos que alguém usou ou editou enquanto a lista estava aberta. Os outros foram removidos.

## Members

members-intro = Quem tem acesso a este workspace.
role = Papel
role-of = Papel de { $name }
role-member = Membro
role-admin = Administrador
role-owner = Dono
role-member-help = Só consulta o catálogo de eventos.
role-admin-help = Cuida de webhooks, chaves e membros, e vê os dados dos eventos.
role-owner-help = Faz tudo isso, nomeia outros donos e cria workspaces.
you = Você
change-role = Mudar papel
invite = Convidar
invited = Convite pendente
create-invitation = Criar convite
cancel-invitation = Cancelar convite
invitation-link = Link do convite
invitation-advice = Envie este link só para { $email }. Ele vale uma vez, por 7 dias, e não aparece de novo.
reset-link = Link de nova senha
reset-advice = Envie este link só para a própria pessoa. Ele vale uma vez, por 24 horas.
remove-member-consequence = O acesso e os tokens desta pessoa neste workspace param na hora.
remove-member-with-secrets = O acesso e os tokens desta pessoa neste workspace param na hora. Ela já viu estes segredos e chaves, que continuam valendo até você trocá-los:
exposed-title = Segredos vistos por quem saiu ou deixou de ser administrador
exposed-help = Eles continuam valendo. Troque cada segredo, e substitua e revogue cada chave.
exposed-until = já foi trocado, mas ainda assina até { $time }
role-with-secrets = Esta pessoa já viu estes segredos e chaves. Mesmo com o papel de Membro, eles continuam valendo até você trocá-los:

## Audit log

audit-intro = Quem fez o quê neste workspace.
what = O quê
who = Quem
the-server = O servidor
through-token = com a credencial { $name }
audit-automatic = automaticamente
audit-workspace-created = Criou o workspace
audit-workspace-renamed = Renomeou o workspace para
audit-workspace-deleted = Excluiu o workspace
audit-member-invited = Convidou
audit-invitation-revoked = Cancelou o convite de
audit-member-joined = Entrou no workspace como
audit-role-changed = Mudou o papel de
audit-member-removed = Removeu
audit-password-reset = Redefiniu a senha de
audit-password-changed = Trocou a senha de
audit-reset-link-created = Gerou um link de nova senha para
audit-endpoint-created = Cadastrou o webhook
audit-endpoint-updated = Editou o webhook
audit-endpoint-enabled = Ativou o webhook
audit-endpoint-disabled = Desativou o webhook
audit-endpoint-removed = Removeu o webhook
audit-secret-revealed = Revelou o segredo de
audit-secret-rotated = Trocou o segredo de
audit-token-created = Criou a credencial
audit-token-revoked = Revogou a credencial
audit-token-of = { $hint }, token pessoal de { $email }
audit-credentials = Credenciais guardadas
audit-type-created = Cadastrou o tipo
audit-type-updated = Editou o tipo
audit-type-removed = Removeu o tipo

## Account and workspaces

profile = Perfil
language = Idioma
browser-language = O mesmo do navegador
time-zone = Fuso horário
change-password = Trocar senha
change-password-help = Trocar a senha encerra todas as suas outras sessões.
current-password = Senha atual
sessions = Sessões abertas
this-session = Esta sessão
end-session = Encerrar
new-workspace = Novo workspace
rename-workspace = Renomear workspace
workspace-help = Cada workspace tem os próprios webhooks, eventos, chaves e membros.
workspace-name = Nome do workspace
delete-workspace = Excluir workspace
delete-workspace-title = Excluir “{ $name }”?
delete-workspace-consequence = As chaves, os tokens e os convites dele param na hora, e nada mais é entregue, nem o que está na fila. Os webhooks, os eventos, as entregas e a auditoria são apagados. Não dá para desfazer.
delete-workspace-strands = { $n ->
    [one] Esta pessoa não está em outro workspace, e só volta a entrar com um novo convite:
   *[other] Estas { $count } pessoas não estão em outro workspace, e só voltam a entrar com um novo convite:
}
delete-workspace-help = Digite “{ $name }” para confirmar.
has-failures = Com falhas
failing-elsewhere = Há um webhook falhando em outro workspace
other-browser = Outro navegador
no-such-page = Esta página não existe. Confira o endereço.

## Help
help = Ajuda
guide-receiving = Receber webhooks
guide-publishing = Publicar eventos
parameters = Parâmetros
answer-status = Resposta { $status }
checker = Conferir assinatura
checker-intro = Cole o que o seu sistema recebeu para saber por que a assinatura não bate. Nada do que você colar é guardado.
checker-secret = Segredo que o seu sistema usa
checker-body-help = Exatamente o texto que o seu código passa para a conferência.
check = Conferir
check-passed = A assinatura bate e o horário é recente. Se o seu código a recusa, compare-o com os exemplos de Receber webhooks.
check-passed-without-time = A assinatura bate. Este formato não assina o horário. Se o seu código a recusa, compare-o com o que diz Receber webhooks.
check-no-signature = Não há uma assinatura aqui. Cole o cabeçalho Steel-Signature, webhook-signature ou X-Signature.
check-ask-admin = A conferência de um administrador diria mais: ela também testa os segredos do workspace e o corpo guardado do evento. Peça a um que cole os mesmos valores aqui.
check-unexplained = A assinatura não bate com este segredo, horário e corpo
check-unexplained-fix = Confira se os três valores são da mesma tentativa, se o corpo está inteiro e se o segredo é o que estava em uso.
check-mangled = O segredo foi copiado com defeito
check-mangled-fix = Use-o inteiro, com whsec_ no começo, sem aspas nem espaços.
check-previous = Este segredo foi trocado
check-other = Este segredo não é o que assinou
check-use-endpoint = Quem assinou foi o segredo { $hint }, de “{ $name }”. Pegue-o em Revelar segredo.
check-use-replaced = Quem assinou foi { $hint }, o segredo anterior de “{ $name }”, que assina até { $time }. O X-Signature do corpo só passa ao novo depois disso.
check-use-listener = Este evento veio pelo steel listen, que tem um segredo próprio: { $hint }.
check-body = O corpo mudou depois de assinado
check-body-fix = Em geral, ele foi lido como JSON e escrito de novo. Confira a assinatura no corpo cru, antes de qualquer parser.
check-padded = O corpo tem uma quebra de linha ou um espaço a mais, no começo ou no fim
check-padded-fix = Sem isso, a assinatura bate. Se não veio de copiar e colar, é o seu código que o acrescenta, como fazem echo e print.
check-trimmed = O corpo perdeu a quebra de linha do fim
check-trimmed-fix = Com ela, a assinatura bate. Confira o corpo como chegou, sem aparar as pontas.
check-stale = O horário está a { $span } de agora
check-stale-fix = Receptores recusam mais de 5 minutos de diferença. Isso é normal num exemplo antigo; se acontece na hora da entrega, acerte o relógio com NTP.
not-unix-seconds = Use o número do cabeçalho, em segundos, como 1760788800.

## Device login, feed keys and triggers
device-title = Autorizar acesso pelo terminal
device-warning = Só aprove se você mesmo rodou steel login agora e o terminal mostra este código. Quem tiver o código agirá em seu nome.
device-code = Código
device-code-help = O que aparece no terminal depois de steel login.
device-asker = Pedido por
device-other-workspace = Ou escolha outro:
device-approved = Acesso autorizado a “{ $workspace }”. Pode voltar ao terminal.
approve = Autorizar
deny = Recusar
continue = Continuar
token-kind-feed = Ler o feed
token-publish-help = Para o sistema que envia eventos ao Steel.
token-feed-help = Para um sistema que não recebe requisições e por isso vem buscar os eventos.
feed-types = Eventos que a chave lê
feed-types-help = Separe por vírgula. * lê todos.
trigger = Disparar
trigger-named = Disparar { $name }
trigger-intro = O exemplo deste tipo vai, marcado como teste, para quem estiver com steel listen aberto.
trigger-endpoint = Entregar também a
trigger-endpoint-help = O sistema escolhido recebe os dados de exemplo e pode tratá-los como reais.
no-endpoint = Nenhum endpoint
notice-triggered = Evento de teste disparado.
check-header = O cabeçalho foi alterado no caminho
check-header-fix = Passe o valor como chegou: v1= e 64 caracteres minúsculos, sem mais nada.

## Outages and bulk sends
fix-disabled = O evento ficou guardado. Ao ativar o endpoint, escolha Ativar e enviar.
status-discarded = Descartada
status-filtered = Filtrada
why-discarded = Descartada por um administrador
fix-discarded = Nenhum envio em massa a inclui. Se mudar de ideia, use Reenviar.
attempt-automatic = automática
attempt-probe = sondagem
attempt-late = tardia
dead-letters = Não entregues
dead-letters-intro = O que falhou ou chegou com o webhook desativado. O que não for tentado de novo sozinho fica guardado para você reenviar ou descartar.
no-dead-letters = Nada ficou para trás
no-dead-letters-help = Uma entrega que falhar de vez aparece aqui. As que ainda estão sendo tentadas ficam em Entregas.
select-all = Selecionar todas
selection = Seleção
resend-selected = Reenviar selecionadas
resend-all = Reenviar tudo
discard = Descartar
discard-title = { $n ->
        [1] Descartar esta entrega?
       *[other] Descartar { $count } entregas?
    }
discard-consequence = O que é descartado sai da fila e de qualquer reenvio em massa. Use quando o caso já foi resolvido de outro jeito.
chosen-all-left = Nada foi feito
chosen-some-left = Algumas ficaram de fora
chosen-arrived = { $n ->
        [1] { $count } entrega chegou nesse meio-tempo e ficou de fora.
       *[other] { $count } entregas chegaram nesse meio-tempo e ficaram de fora.
    }
chosen-changed = { $n ->
        [1] { $count } entrega mudou depois que a página foi aberta e ficou de fora.
       *[other] { $count } entregas mudaram depois que a página foi aberta e ficaram de fora.
    }
chosen-held-back = { $n ->
        [1] { $count } entrega não passou pelo filtro do webhook.
       *[other] { $count } entregas não passaram pelo filtro do webhook.
    }
chosen-resent = { $n ->
        [1] { $count } entrega está sendo reenviada.
       *[other] { $count } entregas estão sendo reenviadas.
    }
chosen-discarded = { $n ->
        [1] { $count } entrega foi descartada.
       *[other] { $count } entregas foram descartadas.
    }
recover = Reenviar o que não foi entregue
recover-intro = “{ $name }” recebe, do mais antigo ao mais novo, o que falhou ou não foi enviado. Deixe as datas em branco para incluir tudo.
replay = Repetir eventos
replay-intro = “{ $name }” recebe os eventos do período, inclusive os que já recebeu, conforme os eventos que assina hoje.
since = De
until = Até
since-time = A partir das (opcional)
until-time = Até as (opcional)
invalid-time-of-day = Use um horário como 14:30.
time-needs-day = Informe também o dia.
only-types = Só estes tipos (opcional)
count-again = Recontar
nothing-to-send = Nada a enviar
send-count = { $n ->
        [1] Enviar { $count } evento
       *[other] Enviar { $count } eventos
    }
counting = { $n ->
        [1] Contando… { $count } evento por enquanto, até { $time }.
       *[other] Contando… { $count } eventos por enquanto, até { $time }.
    }
count-on = Continuar a contagem
only-counted = Só vai o que foi contado.
recover-is-repeat = Este reenvio já está em andamento. Quando ele terminar, reconte para enviar o que sobrar.
replay-is-repeat = Esta repetição já está em andamento ou acabou de terminar. Para enviá-la mais uma vez, reconte um minuto depois do fim dela.
bulk-recover = Reenviando o que não foi entregue.
bulk-replay = Repetindo eventos.
bulk-progress = { $count } de { $total }.
bulk-since = Desde { $time }.
bulk-until = Até { $time }.
bulk-cancel = Parar o envio
outage-waiting = O que falhou durante a queda será reenviado sozinho quando o sistema voltar.
owed-waiting = O que esgotou as tentativas será tentado de novo sozinho, com esperas cada vez maiores.
next-probe = Próxima sondagem
switch-on-named = Ativar “{ $name }”
switch-on-question = { $n ->
        [1] { $count } evento não chegou a este webhook. Quer enviá-lo agora?
       *[other] { $count } eventos não chegaram a este webhook. Quer enviá-los agora, do mais antigo ao mais novo?
    }
switch-on-and-send = Ativar e enviar
switch-on-also-later = O que mais ficar para trás até você responder vai junto.
switch-on-only = Ativar sem enviar
notice-sending = Envio iniciado.
notice-cancelled = Envio interrompido.
notice-nothing-new = Não há nada novo para enviar.
notice-nothing-selected = Marque ao menos uma entrega.
notice-discarded = Descartado.
audit-recovered = Reenviou as entregas pendentes de
audit-replayed = Repetiu eventos para
audit-event-sent = Enviou um evento para
audit-bulk-cancelled = Parou um envio em massa para
audit-discarded = Descartou uma entrega de
audit-expired = Apagou, no fim do prazo de retenção, entregas que não chegaram a
audit-deliveries = { $n ->
        [1] { $count } entrega
       *[other] { $count } entregas
    }
audit-alerts-changed = Alterou os alertas de

## Alerts
alerts = Alertas
alerts-intro = Avisamos quando um webhook de “{ $workspace }” está falhando, antes de desativá-lo, quando é desativado e quando volta.
alert-workspace = Workspace: { $name }
who-is-told = Quem é avisado
no-mail-server = Este servidor não envia e-mail. Quem o administra pode definir STEEL_SMTP_URL.
nobody = Ninguém
none = Nenhum
other-addresses = Outros endereços (opcional)
chat-url = URL do webhook do chat
chat-url-help = Crie um webhook de entrada no canal e cole a URL. Ela não é mostrada de novo; em branco, a atual é mantida.
silence = Falta de eventos
silence-after = { $n ->
        [1] Avisa após { $count } minuto sem eventos
       *[other] Avisa após { $count } minutos sem eventos
    }
silence-off = Não avisa
silence-minutes = Avisar após quantos minutos sem eventos (opcional)
silence-help = Para perceber que o seu software parou de publicar. Um dia tem 1440.
history = Histórico
recent-alerts = Alertas recentes
no-alerts = Nenhum alerta até agora
no-alerts-help = Eles aparecem aqui mesmo sem e-mail ou chat configurados.
message-sent = enviado
message-waiting = na fila
message-retrying = falhou; vamos tentar de novo
message-failed = não foi enviado
message-withdrawn = não foi enviado, porque este destino foi removido dos alertas
alert-failing = “{ $name }” está falhando
alert-failing-text = A maior parte das tentativas de entrega a este webhook falha desde { $time }.
alert-warning = “{ $name }” será desativado se continuar falhando
alert-warning-text = Se nada chegar a ele, poderá ser desativado a partir de { $time }.
alert-disabled = “{ $name }” foi desativado
alert-disabled-text = Ele falhava desde { $time }. Os novos eventos ficam guardados: corrija o problema e escolha Ativar e enviar.
alert-back = “{ $name }” voltou a funcionar
alert-back-text = Uma entrega chegou em { $time }.
alert-digest = { $n ->
        [1] { $count } entrega para “{ $name }” falhou de vez
       *[other] { $count } entregas para “{ $name }” falharam de vez
    }
alert-digest-text = Isso aconteceu desde { $time } e não será reenviado sozinho. Reenvie ou descarte.
alert-expiring = { $n ->
        [1] { $count } entrega que não chegou a “{ $name }” será apagada
       *[other] { $count } entregas que não chegaram a “{ $name }” serão apagadas
    }
alert-expiring-text = Isso acontece a partir de { $time }, no fim do prazo de retenção. Reenvie antes o que ainda importa.
alert-silent = Nenhum evento em “{ $name }”
alert-silent-text = Nada é publicado desde { $time }. Veja se o seu software está no ar e se a chave foi recusada.
alert-publishing = Os eventos voltaram em “{ $name }”
alert-publishing-text = Um evento foi publicado em { $time }.
alert-test = Teste de alerta de “{ $name }”
alert-test-text = Pedido em { $time }. Os alertas de verdade chegam por este mesmo caminho.
alert-kept = { $n ->
        [1] { $count } entrega ainda não chegou e está guardada.
       *[other] { $count } entregas ainda não chegaram e estão guardadas.
    }
alert-under-way = { $n ->
        [1] { $count } entrega que estava esperando já está sendo enviada sozinha.
       *[other] { $count } entregas que estavam esperando já estão sendo enviadas sozinhas.
    }
alert-left-behind = { $n ->
        [1] { $count } entrega só segue se você pedir: reenvie ou descarte em Não entregues.
       *[other] { $count } entregas só seguem se você pedir: reenvie ou descarte em Não entregues.
    }

## Letters
letter-invitation = Você recebeu um convite para um workspace do Steel Webhooks. O link funciona uma vez, por 7 dias:
letter-reset-subject = Nova senha do Steel Webhooks
letter-reset = Escolha uma nova senha neste link, que funciona uma vez, por 24 horas. Se você não pediu, ignore este e-mail.
link-mailed = Enviamos este link para { $email }. Se preferir, passe-o você também.
link-not-mailed = O e-mail não saiu ({ $error }). Passe este link à pessoa por outro meio.
mail-not-set-up = este servidor não envia mais e-mail, pois STEEL_SMTP_URL não está definida
mail-bad-address = o endereço não é aceito para envio
mail-no-answer = o servidor de e-mail não respondeu a tempo
mail-not-found = sem conexão com o servidor de e-mail; confira o nome e a porta em STEEL_SMTP_URL
mail-no-connection = sem conexão com o servidor de e-mail: { $cause }
mail-unsupported = o servidor de e-mail não oferece algo necessário: STARTTLS, login com senha ou endereços com acento
mail-not-smtp = o servidor de e-mail fechou a conexão ou deu uma resposta incompreensível; confira a porta, e se ela pede smtps://
mail-login-refused = o servidor de e-mail não aceitou o login de STEEL_SMTP_URL, e respondeu “{ $words }”
mail-refused = o servidor de e-mail recusou a mensagem com o código { $code }, e respondeu “{ $words }”
forgot-email = E-mail da sua conta
mail-me-a-link = Enviar link
notice-reset-asked = Se houver uma conta com esse e-mail, o link está a caminho.

## Endpoint options
yes = Sim
stored = Guardado
no-limit = Sem limite
authentication = Assinatura e autenticação
extra-signature = Assinatura adicional
extra-signature-help = Para um receptor que já confere outro formato. A assinatura do Steel vai sempre.
scheme-standard = Standard Webhooks
scheme-plain = X-Signature do corpo
scheme-timestamped = X-Signature com horário (t=…,v1=…)
fixed-headers = Cabeçalhos fixos
fixed-headers-help = Um por linha, como Authorization: Bearer abc. Os valores não são mostrados de novo.
stored-headers-help = Em branco, o valor guardado continua. Para trocá-lo, digite o novo.
new-headers = Novos cabeçalhos
url-is-secret = A URL inteira é um segredo
url-is-secret-help = Para uma chave que fica no caminho da URL. Ela não será mais mostrada. O que vem depois de “?” já é guardado cifrado.
oauth2-url = URL do token OAuth2
oauth2-help = Para um receptor que pede client credentials. Apague a URL e o Client ID para deixar de usar.
oauth2-scope = Scope (opcional)
client-certificate = Certificado de cliente
client-certificate-help = Em PEM, para um receptor que exige mTLS. Em branco, o guardado continua.
client-key = Chave privada do certificado
remove-stored-certificate = Remover o certificado guardado
pacing = Ritmo e tentativas
rate-limit = Requisições por segundo
max-concurrency = Requisições simultâneas
timeout-seconds = Tempo para responder, em segundos
retry-schedule = Esperas entre tentativas, em segundos
retry-schedule-help = Separe por vírgula. Use 0 para tentar uma vez só.
one-attempt-only = Nenhuma: uma tentativa só
ordered = Entregar em ordem
ordered-help = Um evento por vez. Se um falhar, os seguintes esperam por ele.
final-client-errors = Não insistir depois de um erro 4xx
final-client-errors-help = 408 e 429 continuam sendo tentados de novo.
no-auto-recover = Não reenviar sozinho depois de uma queda
no-auto-recover-help = O que esgotar as tentativas fica em Não entregues até alguém reenviar.
filter-and-body = Filtro e formato
event-filter = Filtro
event-filter-help = Só os eventos que passarem nesta condição são enviados. Por exemplo: data.total > 1000
chat-preset = Enviar para um chat
chat-preset-help = Usa o formato do serviço e guarda a URL como um segredo.
body-template = Modelo do corpo
body-template-help = Em branco, vai o evento inteiro. Exemplo: { $example }
preview = Prévia
preview-recent = com o último { $type }
preview-example = com o exemplo de { $type }
preview-kept = Este evento não passa no filtro e não seria enviado.
template-overrides-chat = O seu modelo do corpo vale no lugar do formato do { $chat }. Para usar o formato do serviço, deixe o modelo em branco.
chat-template = Modelo usado para o { $chat }, para copiar e adaptar
filter-erred = O filtro deu erro com este evento: { $error }
filter-erred-then = O filtro deu erro quando este evento foi publicado: { $error }
filter-kept = O filtro não deixou este evento passar.
held-by = A fila está parada neste evento:
held-by-help = Os seguintes esperam até ele chegar ou ser descartado.
why-template = O modelo do corpo falhou
fix-template = O motivo: { $fault }. Corrija o modelo em Editar › Avançado, olhando a prévia, e reenvie.
why-filter = O filtro deu erro
fix-filter = O motivo: { $fault }. Corrija o filtro em Editar › Avançado, olhando a prévia, e reenvie: ele será consultado de novo. Até lá, este evento não é enviado.
why-filtered = Barrada pelo filtro
fix-filtered = O filtro deu erro com este evento e, consultado de novo, disse que ele não deve ir. Não há nada a fazer.
why-proxy = O proxy de saída não chegou ao destino
fix-proxy = Veja se o destino está no ar. Se estiver, peça a quem cuida do servidor que confira STEEL_EGRESS_PROXY.
why-oauth2 = Não conseguimos um token OAuth2
fix-oauth2 = Confira a URL do token, o Client ID e o Client secret em Editar › Avançado.
egress-ips = Para o seu firewall, as entregas saem destes endereços:
checker-timestamp-help = Ou webhook-timestamp. Deixe em branco se já está acima, ou com X-Signature.
checker-signature-help = Ou webhook-signature, ou X-Signature. Cole o valor, a linha inteira ou todos os cabeçalhos.
checker-id-help = Só é preciso se o corpo não trouxer o id do evento.

## The server
server = Servidor
database = Banco de dados
free-space = Espaço livre
last-backup = Último backup
certificate = Certificado HTTPS
valid-until = Válido até { $date }
oldest-queued = a mais antiga entrou
endpoint-states = { $count } no total; falhando: { $failing }; desativados: { $disabled }
failing-workspaces = Workspaces com falhas
being-erased = Excluídos, com dados ainda sendo apagados
doctor-hint = Para um exame completo, rode no servidor:
held-title = Os envios estão suspensos.
held-text = Este servidor foi restaurado de um backup. Retome só se ele substitui o original; num ensaio, deixe assim.
held-until-owner = Este servidor foi restaurado de um backup, e só um dono pode retomá-los.
resume = Retomar
key-title = Guarde a chave mestra fora deste servidor.
key-text = É o arquivo master.key. Sem ele, nenhum backup recupera os segredos.
key-is-saved = Já guardei
erase = Apagar conteúdo
erase-consequence = Os dados deste evento e as respostas a ele somem de vez, e o que ainda não foi entregue é descartado. Os backups já feitos continuam com eles até serem substituídos: três dias, por padrão. A chave de idempotência fica até o evento expirar.
erased = O conteúdo deste evento foi apagado.
erasure-unfinished = O apagamento ainda não terminou. Os dados não aparecem nem são enviados, mas um backup em andamento ou outro programa que lê o banco, como o Litestream, ainda os mantém nos arquivos do servidor. Tentamos de novo sozinhos; se este aviso ficar, avise quem cuida do servidor.
audit-erased = Apagou o conteúdo de
audit-events-erased = Apagou os dados de uma pessoa, no apagamento
audit-events = { $n ->
    [0] nenhum evento
    [one] { $count } evento
   *[other] { $count } eventos
  }
audit-resumed = Retomou os envios após uma restauração
audit-second-factor-on = Ligou o segundo fator de
audit-second-factor-off = Desligou o segundo fator de
audit-codes-renewed = Gerou novos códigos de recuperação para
audit-code-used = Entrou com um código de recuperação de
alert-disk-low = O disco do servidor está enchendo
alert-disk-low-text = Restam { $detail }. Libere espaço ou aumente o disco, antes que novos eventos sejam recusados.
alert-disk-full = Disco cheio: novos eventos estão sendo recusados
alert-disk-full-text = Restam { $detail }. As entregas continuam, e a publicação volta sozinha quando houver espaço.
alert-disk-free = O disco do servidor voltou a ter espaço
alert-disk-free-text = Há { $detail } livres.
alert-backup = O backup automático falhou
alert-backup-text = Vamos tentar de novo. Avise quem cuida do servidor: { $detail }
alert-certificate = O certificado HTTPS não pôde ser renovado
alert-certificate-text = Vamos tentar de novo. Avise quem cuida do servidor: { $detail }
alert-stricter = A atualização deixou alguns tipos de evento mais rigorosos
alert-stricter-text = Agora o “format” de um schema também é exigido: um e-mail ou uma data inválida faz o evento ser recusado. Confira com quem publica estes tipos: { $detail }

## The second factor
second-factor = Segundo fator
second-factor-off = Além da senha, peça um código do seu celular ao entrar.
second-factor-on = { $n ->
        [1] Ligado. Resta { $count } código de recuperação.
       *[other] Ligado. Restam { $count } códigos de recuperação.
    }
second-factor-scan = Leia este QR code com um aplicativo autenticador, ou digite nele a chave abaixo.
turn-on = Ligar
turn-off = Desligar
app-code = Código do aplicativo
app-code-help = Sem o celular, use um código de recuperação.
recovery-codes = Códigos de recuperação
recovery-codes-advice = Cada um substitui o aplicativo uma vez. Guarde-os agora, longe do celular: eles não aparecem de novo.
renew-codes = Gerar novos códigos
renew-codes-help = Você recebe novos códigos de recuperação, e os atuais deixam de valer. O aplicativo continua como está.
second-factor-is-off = O segundo fator desta conta está desligado, então ela não tem códigos de recuperação.
no-phone-or-codes = Estou sem o celular e sem os códigos
no-phone-or-codes-help = Trocar a senha não resolve. Peça a quem cuida do servidor que desligue o seu segundo fator com o comando abaixo; depois, entre só com a senha.
