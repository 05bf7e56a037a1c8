"""A bar chart of ratios, as SVG."""
from html import escape

LEFT, TOP, ROW, WIDTH = 100, 44, 22, 640


def ratio_plot(title: str, ratios: dict[str, float]) -> str:
    unit = (WIDTH - LEFT - 60) / max(1.0, *ratios.values(), 0.0)
    bottom = TOP + ROW * len(ratios)
    parts = [f'<rect width="{WIDTH}" height="{bottom + 28}" fill="white"/>',
             f'<text x="12" y="24" font-weight="bold">{escape(title)}</text>']
    for row, (name, ratio) in enumerate(ratios.items()):
        y, end = TOP + ROW * row, LEFT + ratio * unit
        parts += [f'<text x="{LEFT - 8}" y="{y + 13}" text-anchor="end">{escape(name)}</text>',
                  f'<rect x="{LEFT}" y="{y}" width="{end - LEFT:.1f}" height="16" fill="#3b7dd8"/>',
                  f'<text x="{end + 6:.1f}" y="{y + 13}">{ratio:.1f} ×</text>']
    level = f"{LEFT + unit:.1f}"
    parts += [f'<path d="M{level} {TOP - 6}V{bottom}" stroke="black" stroke-dasharray="4 3"/>',
              f'<text x="{level}" y="{bottom + 16}" text-anchor="middle">the peer</text>']
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" '
                      f'height="{bottom + 28}" font-family="sans-serif" font-size="13">',
                      f"<title>{escape(title)}</title>", *parts, "</svg>", ""])
