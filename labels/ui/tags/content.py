"""Users' text in pages."""

import re

from django import template
from django.urls import reverse
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from labels.formats.images import pictures
from labels.models import Project
from labels.queries.items.search import glimpse_of
from labels.ui.fields import is_inline_image

register = template.Library()

# This preset escapes HTML and refuses script addresses. An image would be fetched from elsewhere.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")
_BOXES = {
    "--id-column": "“Id column”",
    "--label-column": "“Label column”",
    "--priority-column": "“Priority column”",
    "--probabilities": "“Probabilities prefix”",
    "--encoding": "“Encoding”",
    "--reviewers": "“Reviewers' columns”",
    "--reviewer-column": "“Reviewer column”",
    "--reviewer": "“Reviewer”",
    "--gold": "“The labels are gold”",
    "--sheet": "“Sheet”",
    "--class-order": "“Class order”",
}


register.filter(is_inline_image)


@register.filter
def markdown(text: str) -> SafeString:
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            # The page has its own first two levels.
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
        for link in token.children or []:
            if link.type == "link_open":
                link.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
    return SafeString(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


@register.filter
def in_page_words(message: str) -> str:
    """An importer's message, with the page's boxes in place of the command's options."""
    return re.sub("|".join(_BOXES), lambda option: _BOXES[option[0]], message)


@register.inclusion_tag("parts/glimpse.html")
def glimpse(project: Project, item_id: str, data: str) -> dict[str, object]:
    image, words = glimpse_of(project.fields, data)
    if image.startswith(pictures.STORED):
        image = reverse("image", args=[project.slug], query={"id": item_id})
    elif not is_inline_image(image):
        image = ""
    return {"image": image, "words": words, "blur": project.blur_images}
