"""Builds, tests, and work with files."""

from workflows.workflow import Run, User, Workflow, quiet

C_PROGRAM = {
    ".gitignore": "build/\n",
    "main.c": '#include <stdio.h>\nint main(void) { return puts("hello from C") < 0; }\n',
}
PYTEST = "python3 -m pytest -q"
COUNTS = r"\b\d+ (?:passed|failed|error)"

BUILDING = [
    Workflow(
        "cmake-ccache",
        "CMake: configure, build with ccache, and test",
        [
            quiet("cmake -B build -DCMAKE_C_COMPILER_LAUNCHER=ccache && cmake --build build"),
            Run("ctest --test-dir build", keep=r"\d+% tests passed"),
            User("build/app"),
        ],
        files=C_PROGRAM
        | {
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.20)
                project(app C)
                add_executable(app main.c)
                enable_testing()
                add_test(NAME runs COMMAND app)
                """
        },
        setup="ccache cc -c main.c -o /dev/null",
    ),
    Workflow(
        "make-version",
        "make: build in a subfolder, with a version from git",
        [Run("make && ./app")],
        files={
            "cli/main.c": "#include <stdio.h>\nint main(void) { return puts(VERSION) < 0; }\n",
            "cli/Makefile": """app: main.c\n\tcc -DVERSION='"$(shell git describe)"' -o $@ $<\n""",
        },
        setup="git tag -a v1.2 -m 'Version 1.2'",
        start="cli",
    ),
    Workflow(
        "pytest-fix",
        "pytest: see a test fail, fix it, and run it again",
        [
            Run(PYTEST, keep=COUNTS, code=1),
            quiet("sed -i 's/a - b/a + b/' maths.py"),
            Run(PYTEST, keep=COUNTS),
        ],
        files={
            "maths.py": "def add(a, b):\n    return (a - b)\n",
            "test_maths.py": "import maths\n\ndef test_add():\n    assert maths.add(1, 2) == 3\n",
        },
        setup="touch -d yesterday maths.py",  # Or Python could take its cached code for current.
    ),
    Workflow(
        "pytest-system",
        "pytest: temporary files, processes, SQLite and a local server",
        [Run(PYTEST, keep=COUNTS)],
        files={
            "test_system.py": """
                import multiprocessing, socket, sqlite3

                def test_database(tmp_path):
                    sqlite3.connect(tmp_path / "test.db").execute("create table t (n)")

                def test_pool():
                    with multiprocessing.Pool(2) as pool:
                        assert pool.map(abs, [-1]) == [1]

                def test_server():
                    with socket.create_server(("127.0.0.1", 0)) as server:
                        socket.create_connection(server.getsockname()).close()
                """
        },
    ),
    Workflow(
        "home-cache",
        "Run a program that keeps a cache in the home folder",
        [Run("python3 report.py"), Run("python3 report.py")],
        files={
            "report.py": """
                from pathlib import Path

                cache = Path.home() / ".cache/report/total"
                print("cached" if cache.exists() else "computed")
                cache.parent.mkdir(parents=True, exist_ok=True)
                cache.write_text("42")
                """
        },
    ),
    Workflow(
        "read-download",
        "Read a data file in `~/Downloads`",
        [Run("python3 total.py")],
        setup="""
            mkdir ~/Downloads
            seq 10 > ~/Downloads/sales.csv
            echo "print(sum(map(int, open('$HOME/Downloads/sales.csv'))))" > total.py
        """,
    ),
    Workflow(
        "search-replace",
        "Search, and rename across files",
        [
            Run("rg -l old_name . | sort"),
            quiet("grep -rl old_name --include='*.py' . | xargs sed -i s/old_name/new_name/"),
            User("git diff"),
        ],
        files={".gitignore": ".env\n", "a.py": "old_name = 1\n", "lib/b.py": "print(old_name)\n"},
        setup="echo PORT=3000 > .env",
    ),
]
