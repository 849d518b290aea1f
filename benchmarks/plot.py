"""Error against reviews, as an SVG file for the docs."""

from itertools import groupby

WIDTH, HEIGHT, LEFT, BOTTOM = 640, 360, 56, 44
COLOURS = {"adaptive": "#2f6fed", "gated": "#1a8754", "ActiveLab": "#c2570c"}


def draw_curves(points: dict[str, tuple[float, float]]) -> str:
    """`points` has (reviews, error) by method. Methods with the same first word form a curve."""

    def x(reviews: float) -> float:
        return round(LEFT + (reviews - 0.9) / 1.9 * (WIDTH - LEFT), 1)

    def y(error: float) -> float:
        return round((HEIGHT - BOTTOM) * (1 - (error - 0.15) / 0.2), 1)

    def text(across: float, down: float, words: object, more: str = "") -> str:
        return f'<text x="{across}" y="{down}" {more}>{words}</text>'

    middle = 'text-anchor="middle"'
    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>']
    for error in (0.15, 0.2, 0.25, 0.3):
        parts.append(f'<path d="M{LEFT} {y(error)}H{WIDTH}" stroke="#e3e5e8"/>')
        parts.append(text(LEFT - 8, y(error) + 4, f"{error:.0%}", 'text-anchor="end"'))
    parts += [text(x(each), HEIGHT - 26, each, middle) for each in (1, 1.5, 2, 2.5)]
    parts += [text(WIDTH / 2, HEIGHT - 8, "reviews per item", middle), text(8, 16, "wrong labels")]
    for name, methods in groupby(points, key=lambda method: method.split()[0]):
        spots = [(x(points[each][0]), y(points[each][1])) for each in methods]
        colour = COLOURS.get(name, "#555")
        line = " ".join(f"{across},{down}" for across, down in spots)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{a}" cy="{b}" r="4" fill="{colour}"/>' for a, b in spots]
        parts.append(text(spots[-1][0] + 6, spots[-1][1] + 17, name, f'fill="{colour}"'))
    frame = f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13" fill="#333"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *parts, "</svg>\n"])
