"""Images reach a model from every source, in every wire format."""

import io
import json
import random
import struct
import zlib

import pytest
from PIL import Image, ImageOps
from support.model_server import failure
from support.pictures import picture, require_official_types, sent_images
from support.scenes import own_tool
from support.streams import Reply, call

RED, BLUE = (255, 0, 0), (0, 0, 255)


def shown(tenon, model, content):
    tenon.write("a.png", content)
    model.says(call("read_file", path="a.png"), "Seen.")
    assert tenon.task().outcomes == ["executed"]
    (image,) = sent_images(model.requests[-1].body)
    return image


def colors(request):
    return [image.convert("RGB").getpixel((0, 0)) for image in sent_images(request.body)]


def test_images_from_results_and_prompts_are_sent_and_resumed(tenon, model, api):
    tenon.write("red.png", picture())
    tenon.write("blue.png", picture(color="blue"))
    calls = [("read_file", {"path": "red.png"}), ("list_files", {})]
    model.says(Reply(calls=calls), "Seen.", "Still there.")
    run = tenon.task(prompt="Compare @blue.png with the other.")
    assert run.events("tool_result")[1]["images"] == [
        {"media_type": "image/png", "width": 40, "height": 20}
    ]
    for name in ("red.png", "blue.png"):
        (tenon.workspace / name).unlink()
    assert tenon.task("--continue").code == 0
    assert list(map(colors, model.requests)) == [[BLUE], [BLUE, RED], [BLUE, RED]]
    require_official_types(model.requests[-1])
    (record,) = tenon.home.rglob("*.jsonl")
    assert (
        "iVBOR" not in record.read_text()
        and len(list(record.with_suffix(".images").iterdir())) == 2
    )


def test_a_lost_copy_becomes_a_line_of_text(tenon, model):
    shown(tenon, model, picture())
    next(tenon.home.rglob("*.images/*")).write_bytes(b"damaged")
    model.says("Fine.")
    assert tenon.task("--continue").code == 0
    assert colors(model.requests[-1]) == [] and "stored copy is lost" in model.requests[-1].text()


@pytest.mark.parametrize("form", ["PNG", "JPEG", "GIF", "WEBP", "BMP"])
def test_each_format_is_known_by_its_bytes_and_scaled(tenon, model, form):
    image = shown(tenon, model, picture((3136, 100), "blue", form))
    assert image.size == (1568, 50) and image.convert("RGB").getpixel((9, 9))[2] > 240
    assert "3136x100 pixels, scaled to 1568x50" in model.requests[1].text()


def test_a_noisy_image_is_made_small_enough(tenon, model):
    file = io.BytesIO()
    Image.frombytes("RGB", (900, 700), random.Random(1).randbytes(900 * 700 * 3)).save(file, "PNG")
    assert shown(tenon, model, file.getvalue()).size == (900, 700)
    assert model.requests[1].size < 1_400_000 < len(file.getvalue())


def test_transparency_becomes_white(tenon, model):
    image = shown(tenon, model, picture(color=(0, 0, 0, 0), mode="RGBA"))
    assert image.getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_photo_is_turned_upright(tenon, model, orientation):
    photo, exif, file = Image.new("RGB", (64, 32)), Image.Exif(), io.BytesIO()
    photo.paste("white", (0, 0, 16, 16))
    exif[0x112] = orientation
    photo.save(file, "JPEG", exif=exif)

    def bright_part(image):
        return image.size, image.convert("L").point(lambda value: value > 128).getbbox()

    expected = ImageOps.exif_transpose(Image.open(file))
    assert bright_part(shown(tenon, model, file.getvalue())) == bright_part(expected)


def test_a_damaged_or_huge_image_is_an_error(tenon):
    header = b"IHDR" + struct.pack(">IIBBBBB", 15_000, 15_000, 8, 2, 0, 0, 0)
    png = picture()
    tenon.write("huge.png", png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    tenon.write("cut.png", png[:45])
    assert "15000x15000" in tenon.fails("read_file", path="huge.png")
    assert "damaged" in tenon.fails("read_file", path="cut.png")


@pytest.mark.parametrize(
    "written",
    [
        "'{}/my shot.png'",
        "{}/my\\ shot.png",
        "file://{}/my%20shot.png",
        "{}/my shot.png，",
        "@{}/my shot.png",
    ],
)
def test_a_dropped_path_is_attached(tenon, model, written):
    (tenon.outside / "my shot.png").write_bytes(picture())
    model.says("Seen.")
    tenon(stdin=f"{written.format(tenon.outside)} what is this?\n")
    assert colors(model.requests[0]) == [RED]


def test_the_prompt_of_a_script_attaches_nothing_from_outside(tenon, model):
    (tenon.outside / "a.png").write_bytes(picture())
    model.says("Seen.")
    tenon.task(prompt=f"See @{tenon.outside}/a.png")
    assert colors(model.requests[0]) == [] and "not_attached" in model.requests[0].text()


def test_mcp_servers_and_own_tools_return_images(tenon, model):
    own_tool(
        tenon,
        "draw.py",
        'def draw() -> bytes:\n    """Draws."""\n    return open("a", "rb").read()\n',
    )
    own_tool(tenon, "plot.sh", '#!/bin/sh\n# /// tool\n# description = "Plots."\n# ///\ncat b\n')
    tenon.write("a", picture())
    tenon.write("b", picture(color="blue"))
    server = {"command": str(tenon.binary), "args": ["mcp"]}
    tenon.write(".mcp.json", json.dumps({"mcpServers": {"far": server}}))
    model.says(call("draw"), call("plot"), call("far__read_file", path="a"), "Seen.")
    assert tenon.task("--trust", "--allow", "far__read_file").outcomes == ["executed"] * 3
    assert colors(model.requests[-1]) == [RED, BLUE, RED]


@pytest.mark.parametrize("flags", [["-m", "qwen-plus"], ["--images", "off"]])
def test_a_model_that_takes_none_gets_a_line_of_text(tenon, model, flags):
    shown(tenon, model, picture())
    model.says("Blind.")
    assert "warning" in tenon.task("--continue", *flags).notices
    assert colors(model.requests[-1]) == [] and "takes no images" in model.requests[-1].text()


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "Unknown variant `image_url`"),
        (404, "No endpoints support image input"),
        (500, "image input is not supported"),
    ],
)
def test_a_refusal_of_images_is_learnt(tenon, model, status, message):
    tenon.write("a.png", picture())
    tenon.write("b.png", picture(color="blue"))
    model.says(call("read_file", path="a.png"), failure(status, message))
    model.says(call("read_file", path="b.png"), "Blind.")
    assert tenon.task().code == 0
    assert list(map(colors, model.requests)) == [[], [RED], [], []]


def test_one_refused_image_does_not_stop_the_others(tenon, model):
    for color in ("red", "blue", "white"):
        tenon.write(color, picture(color=color))
    model.says(call("read_file", path="red"), call("read_file", path="blue"))
    model.says(failure(400, "Could not process image"), call("read_file", path="white"), "Seen.")
    assert tenon.task().code == 0 and colors(model.requests[-1]) == [RED, (255, 255, 255)]


def test_another_failure_still_ends_the_task(tenon, model):
    tenon.write("a.png", picture())
    model.says(call("read_file", path="a.png"), *[failure(400, "Bad temperature")] * 2)
    assert "Bad temperature" in tenon.task().done["error"]["message"]


@pytest.mark.parametrize(
    ("size", "flags", "most"), [(8, [], 20), (1000, ["--context-window", "24000"], 4)]
)
def test_the_oldest_images_are_dropped_first(tenon, model, size, flags, most):
    count = most + 3
    for number in range(count):
        tenon.write(f"{number}.png", picture((size, size), (number, 0, 0)))
        model.says(call("read_file", path=f"{number}.png"))
    model.says("Seen.")
    assert "compaction" not in tenon.task(*flags).notices
    assert max(len(colors(request)) for request in model.requests) == most
    kept = [color[0] for color in colors(model.requests[-1])]
    assert kept == list(range(count - len(kept), count)) and len(kept) >= most // 2
    assert "later images need its room" in model.requests[-1].results()[0]


def test_a_vague_refusal_is_learnt_only_the_second_time(tenon, model):
    for color in ("red", "blue", "white"):
        tenon.write(color, picture(color=color))
        model.says(call("read_file", path=color), failure(400, "Bad request"))
    model.script[-1] = "Blind."
    assert tenon.task().code == 0
    assert list(map(colors, model.requests)) == [[], [RED], [], [BLUE], [], []]
