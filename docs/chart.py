"""Draws the README's chart from the rates in performance.md: python3 docs/chart.py >docs/images/speed.svg"""

import re
from html import escape
from pathlib import Path

ROW = re.compile(
    r"^\| ([^|]+) \| `[^`]+` \| ([\d,]+)/s \| ([\d,]+)/s \| (\d+)% \|$", re.MULTILINE
)
LEFT, WIDTH, TOP, STEP = 220, 310, 56, 38


def bar(place: int, name: str, steel: str, relay: str, percent: str) -> str:
    y = TOP + place * STEP
    return (
        f'<text x="{LEFT - 12}" y="{y + 17}" text-anchor="end">{escape(name)}</text>'
        f'<rect x="{LEFT}" y="{y}" width="{WIDTH}" height="24" fill="#dde2e8"/>'
        f'<rect x="{LEFT}" y="{y}" width="{WIDTH * int(percent) // 100}" height="24" fill="#24578f"/>'
        f'<text x="{LEFT + 8}" y="{y + 17}" fill="#fff" font-weight="600">{percent}%</text>'
        f'<text x="{LEFT + WIDTH + 12}" y="{y + 17}">{steel} of {relay} a second</text>'
    )


def main() -> None:
    rows = ROW.findall(
        Path(__file__).with_name("performance.md").read_text(encoding="utf-8")
    )
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 740 {TOP + len(rows) * STEP + 6}"'
        ' font-family="system-ui, sans-serif" font-size="13" fill="#1c2430">',
        '<rect width="100%" height="100%" rx="6" fill="#fff"/>',
        '<text x="16" y="30" font-size="15" font-weight="600">'
        "Durable deliveries, against a relay that stores nothing</text>",
        *(bar(place, *row) for place, row in enumerate(rows)),
        "</svg>",
        sep="\n",
    )


main()
