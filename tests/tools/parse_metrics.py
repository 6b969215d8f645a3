"""Reads metrics with Prometheus's own strict parser, and prints the samples as JSON."""

import json
import sys

from prometheus_client.openmetrics.parser import text_string_to_metric_families

families = text_string_to_metric_families(sys.stdin.read())
print(
    json.dumps(
        {sample.name: sample.value for family in families for sample in family.samples}
    )
)
