"""A mail server that demands a password, and prints each message as a line of JSON.

python3 smtp_server.py PORT CERTIFICATE KEY starttls|tls|plain
"""

import email
import email.policy
import json
import ssl
import sys
import threading

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult


class Printer:
    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(
            envelope.content, policy=email.policy.default
        )
        headers = {name.lower(): str(value) for name, value in message.items()}
        mail = {**headers, "rcpt": envelope.rcpt_tos, "body": message.get_content()}
        print(json.dumps(mail), flush=True)
        return "250 OK"


def authenticate(server, session, envelope, mechanism, given):
    is_right = (given.login, given.password) == (b"steel", b"p@ss word")
    return AuthResult(success=is_right, handled=False)


context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(sys.argv[2], sys.argv[3])
# aiosmtpd counts only STARTTLS as encryption, so the other two must let a login through without it.
security = {
    "starttls": {"tls_context": context, "require_starttls": True},
    "tls": {"ssl_context": context, "auth_require_tls": False},
    "plain": {"auth_require_tls": False},
}
Controller(
    Printer(),
    hostname="127.0.0.1",
    port=int(sys.argv[1]),
    authenticator=authenticate,
    auth_required=True,
    **security[sys.argv[4]],
).start()
threading.Event().wait()
