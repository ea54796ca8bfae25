"""A small project whose test fails."""

from support.streams import call

BUGGY = "def add(a, b):\n    return a - b\n"
TEST = "from calc import add\n\nassert add(2, 3) == 5, 'wrong sum'\n"
CHECK = "python3 test_calc.py"


def make_project(tenon):
    tenon.write("calc.py", BUGGY)
    tenon.write("test_calc.py", TEST)


def uses(operator):
    """Each version has the same size, so stale bytecode would show."""
    return call("write_file", path="calc.py", content=BUGGY.replace("-", operator))


def insists(answer="I fixed it."):
    """An answer, and the same again after each of the three failures that the model sees."""
    return [answer] * 4


def checked(tenon, *flags, check=CHECK, **options):
    return tenon.task("--mode", "auto", "--check", check, *flags, **options)


def verdicts(run):
    return [(event["attempt"], event["passed"]) for event in run.events("check")]
