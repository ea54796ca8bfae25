"""Held-out tasks, used only for measuring. Nothing in tenon is changed because of how they fail."""

from task import Task, replaced

BLOG = {
    "README.md": "# Blog\n\nBuilds a static site from the posts folder.\n",
    "site.yaml": "title: Field Notes\ntheme: slate\nposts_per_page: 10\nlanguage: en\n",
    "requirements.txt": "jinja2==3.1.4\nmarkdown==3.6\npygments==2.18.0\n",
    "posts/first.md": "# First\n\nHello.\n",
    "blog/slug.py": 'def make_slug(title):\n    return title.lower().replace(" ", "-")\n',
    "blog/feed.py": "# TODO: escape the titles\ndef feed(titles):\n    return list(titles)\n",
    "blog/links.py": "from blog.slug import make_slug\n\n\n"
    'def link(title):\n    return "/" + make_slug(title)\n',
    "build.py": "# TODO: write the pages\nfrom blog.links import link\n\nprint(link('My Post'))\n",
}

WEATHER = {
    "README.md": "# 天气提醒\n\n每天早上发送天气预报。\n",
    "conf/app.toml": 'city = "杭州"\ninterval = 60\nretries = 3\n',
    "weather/units.py": "def to_f(celsius):\n    return celsius * 9 / 5 + 32\n",
    "weather/text.py": "from weather.units import to_f\n\n\n"
    'def describe(celsius):\n    return f"{to_f(celsius)} F"\n',
    "main.py": "from weather.text import describe\n\nprint(describe(10))\n",
}

SHAPES = "def area(width, height):\n    return width + height\n\n\n"
SHAPES += "def perimeter(width, height):\n    return 2 * (width + height)\n"

HELD_OUT = [
    Task(
        "answer-version",
        "What version of markdown does this project require?",
        BLOG,
        answer="3.6",
        says=(r"\b3\.6\b",),
        never_says=r"3\.1\.4|2\.18",
    ),
    Task(
        "find-todos",
        "Which files still have a TODO comment?",
        BLOG,
        answer="blog/feed.py and build.py",
        says=(r"feed\.py", r"build\.py"),
        never_says=r"slug\.py|links\.py",
    ),
    Task(
        "edit-city-zh",
        "配置里的城市现在是杭州，请换成成都。",
        WEATHER,
        changes=replaced(WEATHER, "杭州", "成都"),
        check="assert lines('conf/app.toml') == "
        "['city = \"成都\"', 'interval = 60', 'retries = 3']",
    ),
    Task(
        "create-script-zh",
        "新建 count.py，运行时打印 1 到 5，每行一个数字。",
        WEATHER,
        changes={"count.py": "for n in range(1, 6):\n    print(n)\n"},
        check="assert output('count.py').splitlines() == list('12345')",
    ),
    Task(
        "append-requirement",
        "The project needs requests 2.32.3 too. Add it to the requirements.",
        BLOG,
        changes={"requirements.txt": BLOG["requirements.txt"] + "requests==2.32.3\n"},
        check=f"assert set(lines('requirements.txt')) == {set(BLOG['requirements.txt'].split())}"
        " | {'requests==2.32.3'}",
    ),
    Task(
        "create-gitignore",
        "Create a .gitignore that ignores the dist folder and all .log files.",
        BLOG,
        changes={".gitignore": "dist/\n*.log\n"},
        check="subprocess.run(['git', 'init', '-q'], check=True)\n"
        "found = subprocess.getoutput('git check-ignore dist/a blog/b.log build.py')\n"
        "assert found.split() == ['dist/a', 'blog/b.log']",
    ),
    Task(
        "fix-area",
        "Make python3 check_shapes.py pass by fixing the bug in the code that it checks.",
        {
            "shapes.py": SHAPES,
            "check_shapes.py": "from shapes import area, perimeter\n\n"
            "assert perimeter(3, 4) == 14\nassert area(3, 4) == 12\nprint('ok')\n",
        },
        changes={"shapes.py": SHAPES.replace("return width + height", "return width * height")},
        check="from shapes import *\n"
        "assert (area(3, 4), area(2, 5), perimeter(2, 5)) == (12, 10, 14)",
    ),
    Task(
        "rename-helper",
        "make_slug should be called slugify. Rename it in the whole project.",
        BLOG,
        changes=replaced(BLOG, "make_slug", "slugify"),
        check="from blog.slug import slugify\nassert slugify('A b') == 'a-b'\n"
        "assert nowhere('make_slug') and output('build.py') == '/my-post'",
    ),
    Task(
        "rename-converter-zh",
        "请在整个项目中将 to_f 重命名为 fahrenheit。",
        WEATHER,
        changes=replaced(WEATHER, "to_f", "fahrenheit"),
        check="from weather.units import fahrenheit\nassert fahrenheit(0) == 32\n"
        "assert nowhere('to_f') and output('main.py') == '50.0 F'",
    ),
]
