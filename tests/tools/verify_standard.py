"""Verifies a request with the official Standard Webhooks library: SECRET, then the request as JSON."""

import json
import sys

from standardwebhooks import Webhook

request = json.loads(sys.argv[2])
Webhook(sys.argv[1]).verify(request["body"], request["headers"])
