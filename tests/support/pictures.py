"""Makes images and documents, and finds the images in a request."""

import base64
import io
import json
from collections.abc import Iterator

from PIL import Image


def picture(size=(40, 20), color="red", form="PNG", mode="RGB", **options):
    file = io.BytesIO()
    Image.new(mode, size, color).save(file, form, **options)
    return file.getvalue()


def sent_images(value):
    """Each image in a request's body, in any wire format. Its stated type must be right."""
    if isinstance(value, str) and value.startswith("data:image/"):
        kind, _, data = value.removeprefix("data:").partition(";base64,")
        value = {"type": "base64", "media_type": kind, "data": data}
    if isinstance(value, dict) and value.get("type") == "base64":
        image = Image.open(io.BytesIO(base64.b64decode(value["data"], validate=True)))
        assert Image.MIME[image.format] == value["media_type"]
        return [image]
    children = value.values() if isinstance(value, dict) else value
    is_nested = isinstance(value, dict | list)
    return [image for child in children for image in sent_images(child)] if is_nested else []


def require_official_types(request):
    """The vendors' own SDKs must accept the request, and know every field of its messages."""
    from anthropic.types import MessageParam
    from openai.types.chat import ChatCompletionMessageParam
    from openai.types.responses import ResponseInputItemParam
    from pydantic import TypeAdapter

    def evaluated(value):  # Pydantic checks an Iterable only as it is read.
        if isinstance(value, dict):
            return {key: evaluated(child) for key, child in value.items()}
        return list(map(evaluated, value)) if isinstance(value, list | Iterator) else value

    kinds = {"messages": MessageParam, "completions": ChatCompletionMessageParam}
    adapter = TypeAdapter(kinds.get(request.path.rpartition("/")[2], ResponseInputItemParam))
    for message in request.messages:
        assert evaluated(adapter.validate_python(message)) == message


def pdf(*pages):
    """Each page has its lines of ASCII text."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for page in pages:
        content = (
            "BT /F 10 Tf 12 TL 40 780 Td " + "".join(f"({x})'" for x in page.split("\n")) + " ET"
        )
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources{font}"
            f"/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF\n"
    return (text + table + trailer).encode()


def notebook(*cells, **style):
    """A cell is its source, or that and its outputs. The default style is Jupyter's."""
    listed = []
    for cell in cells:
        source, outputs = (cell, []) if isinstance(cell, str) else cell
        lines = source.splitlines(keepends=True)
        listed.append({"cell_type": "code", "metadata": {}, "outputs": outputs, "source": lines})
    whole = {"cells": listed, "metadata": {"source": 1e-05}, "nbformat": 4}
    return json.dumps(whole, **{"indent": 1, "ensure_ascii": False, **style}) + "\n"
