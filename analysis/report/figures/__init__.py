"""The drawings. Each is one small SVG, shown in both the HTML and the Markdown."""
