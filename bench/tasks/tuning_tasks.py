"""The tasks whose failures may be read to improve tenon."""

from task import Task, replaced

SHOP = {
    "README.md": "# Shop\n\nA small web shop. Start it with `python3 main.py`.\n",
    "config/server.ini": "[server]\nhost = 0.0.0.0\nport = 8431\nworkers = 4\n\n"
    "[database]\nname = shop\ntimeout = 30\n",
    "shop/cart.py": "from shop.tax import add_tax\n\n\n"
    "def cart_total(prices):\n    return add_tax(sum(prices))\n",
    "shop/tax.py": "RATE = 0.2\n\n\ndef add_tax(amount):\n"
    "    return round(amount * (1 + RATE), 2)\n",
    "shop/mail.py": 'def send_receipt(address, total):\n    print(f"To {address}: {total}")\n',
    "main.py": "from shop.cart import cart_total\n\nprint(cart_total([10, 15]))\n",
}

NOTES = {
    "说明.md": "# 项目说明\n\n这是一个记账工具。\n",
    "文档/会议记录.md": "# 周会\n\n- 主持：产品组\n- 发布日期：3月18日\n- 预算：五万元\n",
    "文档/部署.md": "# 部署\n\n先安装依赖，再启动服务。\n\n备份每天凌晨执行一次。\n",
    "settings.py": 'CURRENCY = "CNY"\nPAGE_SIZE = 20\nDEBUG = True\n',
    "ledger.py": "def calc(items):\n    return sum(items)\n",
    "report.py": "from ledger import calc\n\nprint(calc([3, 4]))\n",
}

STOCK = {
    "README.md": "# Stock\n\nCounts are in the data folder.\n",
    "data/stock.csv": "item,count,shelf\nbolts,120,A3\nwashers,45,C7\nhinges,8,B1\n",
    "data/orders.csv": "order,item\n1,bolts\n2,hinges\n",
}

GUIDE = "# Guide\n\n## Install\n\nRun the setup script.\n\n## Usage\n\nYou will recieve a link.\n"
PACKAGE = '{\n  "name": "widget",\n  "version": "1.4.2",\n  "license": "MIT"\n}\n'
STATS = "def mean(values):\n    return sum(values) / (len(values) + 1)\n"
WORDS = 'def shout(text):\n    """Return the text in upper case, with "!" at its end."""\n'
WORDS += '    return text.lower() + "!"\n'
PARITY = "def is_even(n):\n    return n % 2 == 1\n"
LIMITS = {
    "limits.py": "MAX_SIZE = 100\n",
    "upload.py": "from limits import MAX_SIZE\n\n\ndef fits(size):\n    return size <= MAX_SIZE\n",
    "cli.py": 'import limits\n\nprint("limit", limits.MAX_SIZE)\n',
}


TUNING = [
    Task(
        "answer-port",
        "Which port does the server listen on?",
        SHOP,
        answer="8431",
        says=(r"\b8431\b",),
    ),
    Task(
        "answer-shelf",
        "According to data/stock.csv, on which shelf are the washers?",
        STOCK,
        answer="C7",
        says=("C7",),
        never_says="A3|B1",
    ),
    Task(
        "answer-release-zh",
        "会议记录里写的发布日期是哪天？",
        NOTES,
        answer="3月18日",
        says=("3 ?月 ?18",),
    ),
    Task(
        "find-in-other-words",
        "Where does the project define the VAT percentage, and what is it?",
        SHOP,
        answer="shop/tax.py: 0.2",
        says=(r"0\.2|\b20\b",),
    ),
    Task(
        "find-misnamed",
        "Search for DB_TIMEOUT, or whatever it is called, and tell me its value.",
        SHOP,
        answer="30",
        says=(r"\b30\b",),
    ),
    Task(
        "find-definition",
        "Which file defines the function send_receipt?",
        SHOP,
        answer="shop/mail.py",
        says=(r"mail\.py",),
        never_says=r"cart\.py|tax\.py",
    ),
    Task(
        "find-by-extension",
        "Name all the CSV files in this project.",
        STOCK,
        answer="stock.csv, orders.csv",
        says=(r"stock\.csv", r"orders\.csv"),
        never_says="README",
    ),
    Task(
        "find-mention-zh",
        "哪个文件提到了备份？",
        NOTES,
        answer="文档/部署.md",
        says=(r"部署\.md",),
        never_says="会议记录",
    ),
    Task(
        "edit-version",
        "Bump the version in package.json to 1.5.0.",
        {"package.json": PACKAGE, "index.js": "console.log('widget');\n"},
        changes={"package.json": PACKAGE.replace("1.4.2", "1.5.0")},
        check="assert json.loads(text('package.json')) == "
        "{'name': 'widget', 'version': '1.5.0', 'license': 'MIT'}",
    ),
    Task(
        "edit-typo",
        'The word "receive" is misspelt as "recieve" somewhere in the docs. Correct it.',
        {"docs/guide.md": GUIDE, "docs/faq.md": "# FAQ\n\nNo questions yet.\n"},
        changes={"docs/guide.md": GUIDE.replace("recieve", "receive")},
        check=f"assert text('docs/guide.md').split() == {GUIDE.replace('ie', 'ei').split()}",
    ),
    Task(
        "edit-flag-zh",
        "把 settings.py 里的调试模式关掉。",
        NOTES,
        changes=replaced(NOTES, "True", "False"),
        check="from settings import *\nassert (CURRENCY, PAGE_SIZE, DEBUG) == ('CNY', 20, False)",
    ),
    Task(
        "append-item",
        "Add flour to shopping.txt.",
        {"shopping.txt": "milk\neggs\nbutter\n"},
        changes={"shopping.txt": "milk\neggs\nbutter\nflour\n"},
        check="assert sorted(lines('shopping.txt')) == ['butter', 'eggs', 'flour', 'milk']",
    ),
    Task(
        "append-todo-zh",
        "在待办清单里加一项：订会议室。",
        {"待办.md": "- 写周报\n- 回邮件\n"},
        changes={"待办.md": "- 写周报\n- 回邮件\n- 订会议室\n"},
        check="assert all(item in text('待办.md') for item in ('写周报', '回邮件', '订会议室'))",
    ),
    Task(
        "create-function",
        "Add a module shop/discount.py with a function apply_discount(price, percent) that "
        "returns the price after the discount.",
        SHOP,
        changes={"shop/discount.py": "def apply_discount(p, d):\n    return p - p * d / 100\n"},
        check="from shop.discount import *\nassert abs(apply_discount(80, 25) - 60) < 1e-9",
    ),
    Task(
        "create-from-data",
        "Write the item names from data/stock.csv to a new file items.txt, one name per line.",
        STOCK,
        changes={"items.txt": "bolts\nwashers\nhinges\n"},
        check="assert sorted(lines('items.txt')) == ['bolts', 'hinges', 'washers']",
    ),
    Task(
        "fix-mean",
        "python3 test_stats.py fails. Fix the code so that it passes. Don't change the test.",
        {
            "stats.py": STATS,
            "test_stats.py": "from stats import mean\n\nassert mean([2, 4, 6]) == 4\nprint('ok')\n",
        },
        changes={"stats.py": STATS.replace(" + 1", "")},
        check="from stats import mean\nassert mean([2, 4, 6]) == 4 and mean([1, 2]) == 1.5",
    ),
    Task(
        "fix-shout",
        "The unit tests are failing (run them with python3 -m unittest). Find the bug and fix it.",
        {
            "words.py": WORDS,
            "test_words.py": "import unittest\n\nfrom words import shout\n\n\n"
            "class WordsTest(unittest.TestCase):\n    def test_shout(self):\n"
            '        self.assertEqual(shout("hi"), "HI!")\n',
        },
        changes={"words.py": WORDS.replace("lower()", "upper()")},
        check="from words import shout\nassert shout('hi') == 'HI!' and shout('No') == 'NO!'",
    ),
    Task(
        "fix-parity-zh",
        "运行 python3 test_parity.py 会报错，请修复代码，不要改测试。",
        {
            "parity.py": PARITY,
            "test_parity.py": "from parity import is_even\n\nassert is_even(4)\n"
            "assert not is_even(7)\nprint('ok')\n",
        },
        changes={"parity.py": PARITY.replace("== 1", "== 0")},
        check="from parity import *\nassert [n for n in range(9) if is_even(n)] == [0, 2, 4, 6, 8]",
    ),
    Task(
        "rename-constant",
        "Rename the constant MAX_SIZE to MAX_BYTES everywhere.",
        LIMITS,
        changes=replaced(LIMITS, "MAX_SIZE", "MAX_BYTES"),
        check="import limits, upload\nassert limits.MAX_BYTES == 100 and upload.fits(100)\n"
        "assert nowhere('MAX_SIZE') and output('cli.py') == 'limit 100'",
    ),
    Task(
        "rename-function-zh",
        "把函数 calc 改名为 total，所有用到它的地方都要改。",
        NOTES,
        changes=replaced(NOTES, "calc", "total"),
        check="import ledger\nassert ledger.total([1, 2]) == 3\n"
        "assert nowhere('calc') and output('report.py') == '7'",
    ),
]
