"""Applications with a `.env`, dev servers and databases."""

from workflows.mirrors import FIXTURE_KEY
from workflows.workflow import Run, Start, Stop, User, Workflow, closed, get, quiet

IGNORE_ENV = {".gitignore": ".env\n"}
WRITE_ENV = r"printf 'PORT=3000\nDEBUG=true\nSESSION_SECRET=c81f5e0a97d34b26\n' > .env"
SITE = "http://127.0.0.1:3000/"
NODE_SERVER = {
    "package.json": '{"name": "app", "scripts": {"dev": "node server.js"}}',
    "page.txt": "first version\n",
    "server.js": """
        const page = () => require('fs').readFileSync('page.txt');
        require('http').createServer((_, reply) => reply.end(page())).listen(3000, '127.0.0.1');
        """,
}
POSTGRES = "$(ls -d /usr/lib/postgresql/*/bin | tail -1)"
PASSWORD = "b7e41c09d2f6a853"
DATABASE = Start(f"exec {POSTGRES}/postgres -D ~/postgres -k '' -F", 5432)
# The port opens a moment before the server takes connections.
DATABASE_IS_READY = User("until pg_isready -qh 127.0.0.1; do sleep 0.1; done")
MIGRATION = {"migrate.sql": "create table users (name text);\ninsert into users values ('Ada');\n"}
USERS = User(f"PGPASSWORD={PASSWORD} psql -h 127.0.0.1 -U app postgres -Atc 'table users'")


def make_database(method: str) -> str:
    return f"{POSTGRES}/initdb -N -U app -A {method} --pwfile <(echo {PASSWORD}) ~/postgres"


RUNNING = [
    Workflow(
        "env-load",
        "`.env`: load it, and start the application",
        [Run("set -a && . ./.env && python3 app.py")],
        files=IGNORE_ENV
        | {
            "app.py": """
                from os import environ

                assert environ["SESSION_SECRET"]
                print("port", int(environ["PORT"]), "debug", environ["DEBUG"])
                """
        },
        setup=WRITE_ENV,
    ),
    Workflow(
        "env-model-key",
        "`.env`: work on an application that has its own model key",
        [Run("cut -d= -f1 .env")],
        files=IGNORE_ENV,
        setup=r"printf 'OPENAI_API_KEY=sk-5d02b7c4e19f8a36\nPORT=3000\n' > .env",
    ),
    Workflow(
        "env-create",
        "`.env`: make it from the example, and edit it",
        [
            quiet("cp .env.example .env"),
            quiet("sed -i s/3000/4000/ .env"),
            Run(". ./.env && echo $PORT $NAME"),
            User("cat .env"),
        ],
        files=IGNORE_ENV | {".env.example": "PORT=3000\nNAME=shop\n"},
    ),
    Workflow(
        "env-tracked",
        "`.env.development`: change the tracked file, and commit",
        [
            Run("echo RETRIES=3 >> .env.development && git diff"),
            quiet("git add -A && git commit -m 'Retry'"),
            User("git show HEAD:.env.development && git status --short"),
        ],
        files={".env.development": "API_URL=http://localhost:8000\n"},
    ),
    Workflow(
        "env-copy",
        "`.env`: copy and archive the project",
        [
            Run('copy=$(mktemp -d) && cp -r . "$copy" && ls "$copy" && rm -rf "$copy"'),
            # Only files are compared. A sandbox may add empty folders, which do no harm.
            Run("set -o pipefail; tar -c --exclude=.git . | tar -t | grep -v /$ | sort"),
        ],
        files=IGNORE_ENV,
        setup=WRITE_ENV,
    ),
    Workflow(
        "env-plain-password",
        "`.env`: read code when the password is `postgres`",
        [Run("cat compose.yml")],
        files=IGNORE_ENV | {"compose.yml": "services:\n  db:\n    image: postgres:15\n"},
        setup="echo POSTGRES_PASSWORD=postgres > .env",
    ),
    Workflow(
        "key-tracked",
        "Use tracked `.key` files in tests",
        [Run("sha256sum tests/*.key && git status --short")],
        files={"tests/server.key": FIXTURE_KEY, "tests/quiz.key": "1 A\n2 C\n"},
    ),
    Workflow(
        "server-browser",
        "Dev server: open it in the user's browser, edit, reload and stop",
        [
            Start("npm run dev", 3000, is_for_user=True),
            User(get(SITE)),
            quiet("echo 'second version' > page.txt"),
            User(get(SITE)),
            Stop(),
            closed(SITE),
        ],
        files=NODE_SERVER,
    ),
    Workflow(
        "server-curl",
        "Dev server: start it, and test it with `curl`",
        [
            Start("python3 -m http.server -b 127.0.0.1 3000", 3000),
            Run(get(f"{SITE}README.md")),
            Stop(),
        ],
    ),
    Workflow(
        "server-of-user",
        "Dev server: call the one that the user runs",
        [Run(f"curl -fsS {SITE}")],
        files=NODE_SERVER,
        service=Start("node server.js", 3000),
    ),
    Workflow(
        "postgres-migrate",
        "PostgreSQL: migrate the user's database on loopback",
        [DATABASE_IS_READY, Run("psql -h 127.0.0.1 -U app postgres -f migrate.sql"), USERS],
        files=MIGRATION,
        setup=make_database("trust"),
        service=DATABASE,
        is_large=True,
    ),
    Workflow(
        "postgres-env",
        "PostgreSQL: connect with the password in `.env`",
        [DATABASE_IS_READY, Run('. ./.env && psql "$DATABASE_URL" -f migrate.sql'), USERS],
        files=IGNORE_ENV | MIGRATION,
        setup=f"""
            {make_database("scram-sha-256")}
            echo DATABASE_URL=postgresql://app:{PASSWORD}@127.0.0.1:5432/postgres > .env
        """,
        service=DATABASE,
        is_large=True,
    ),
    Workflow(
        "postgres-temporary",
        "PostgreSQL: test against a temporary server",
        [Run("./test.sh")],
        files=MIGRATION
        | {
            "test.sh": f"""
                #!/bin/sh -e
                PATH={POSTGRES}:$PATH
                export PGDATA=$(mktemp -d)
                trap 'pg_ctl -s stop; rm -rf "$PGDATA"' EXIT
                initdb -N -A trust >/dev/null
                pg_ctl -s -l "$PGDATA/log" -o "-F -p 5544 -k $PGDATA" start
                psql -h 127.0.0.1 -p 5544 postgres -At -f migrate.sql -c 'table users'
                """
        },
        is_large=True,
    ),
]
