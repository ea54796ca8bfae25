"""Package managers, with the mirrors and the caches that the home folder has."""

import json
import shlex
import sysconfig
from pathlib import Path

from workflows.home import PATH
from workflows.mirrors import MAVEN_REPOSITORY
from workflows.sites import LOCAL, REMOTE
from workflows.workflow import Run, User, Workflow, over_network, quiet

PYTHON = {
    ".gitignore": ".venv/\n",
    "requirements.txt": "greeting==1.0.0\n",
    "main.py": "import greeting\n\ngreeting.hello()\n",
}
# It uses the system's pip, which is much faster than installing pip into it.
VENV = "python3 -m venv --without-pip --system-site-packages .venv"
UV_PROJECT = PYTHON | {
    "pyproject.toml": """
        [project]
        name = "app"
        version = "0.1.0"
        requires-python = ">=3.9"
        dependencies = ["greeting"]
        """
}
INSTALL_UV = f"cp {shlex.quote(str(Path(sysconfig.get_path('scripts'), 'uv')))} ~/.local/bin/"
NVM_BIN = "~/.nvm/versions/node/v20.0.0/bin"
RUST = {
    ".gitignore": "target/\n",
    "Cargo.toml": """
        [package]
        name = "app"
        version = "0.1.0"
        edition = "2021"
        [dependencies]
        greeting = "1"
        """,
    "src/main.rs": 'fn main() { println!("{}", greeting::HELLO); }\n#[test]\nfn works() {}\n',
}
GO_MODULE = {
    "go.mod": "module example.com/app\n\ngo 1.19\n",
    "main.go": """
        package main

        import "example.com/greeting"

        func main() { println(greeting.Hello) }
        """,
    "main_test.go": 'package main\n\nimport "testing"\n\nfunc TestWorks(t *testing.T) {}\n',
}


def node_project(*dependencies: str) -> dict[str, str]:
    manifest = {
        "name": "app",
        "version": "0.1.0",
        "scripts": {"test": "node main.js"},
        "dependencies": dict.fromkeys(dependencies, "^1.0.0"),
    }
    return {
        ".gitignore": "node_modules/\n",
        "package.json": json.dumps(manifest),
        "main.js": "".join(f"console.log(require('{name}'));\n" for name in dependencies),
    }


def maven_plugin(name: str) -> str:
    """The newest version that the mirror has."""
    jars = (MAVEN_REPOSITORY / "org/apache/maven/plugins" / name).glob("[0-9]*/*.jar")
    versions = [jar.parent.name for jar in jars]
    newest = max(versions, key=lambda text: [part.zfill(9) for part in text.split(".")], default="")
    return f"<plugin><artifactId>{name}</artifactId><version>{newest}</version></plugin>"


JAVA = {
    ".gitignore": "target/\n",
    "pom.xml": f"""
        <project>
          <modelVersion>4.0.0</modelVersion>
          <groupId>example</groupId><artifactId>app</artifactId><version>0.1.0</version>
          <properties>
            <maven.compiler.source>11</maven.compiler.source>
            <maven.compiler.target>11</maven.compiler.target>
          </properties>
          <build><plugins>
            {maven_plugin("maven-resources-plugin")}
            {maven_plugin("maven-compiler-plugin")}
          </plugins></build>
        </project>
        """,
    "src/main/java/App.java": """
        public class App {
          public static void main(String[] arguments) { System.out.println("hello from Java"); }
        }
        """,
}
RUN_JAVA = Run("java -cp target/classes App", keep="hello.*")

PACKAGES = [
    Workflow(
        "pip-venv",
        "pip: make a virtual environment, and install from the mirror",
        [
            quiet("python3 -m venv .venv"),
            quiet(".venv/bin/pip install -r requirements.txt"),
            Run(".venv/bin/python main.py"),
            User(".venv/bin/greet"),
        ],
        files=PYTHON,
    ),
    Workflow(
        "pip-wheelhouse",
        "pip: install from local wheels, and freeze",
        [
            quiet(".venv/bin/python -m pip install --no-index -f wheels -r requirements.txt"),
            Run(".venv/bin/python -m pip freeze --local"),
        ],
        files=PYTHON,
        setup=f"{VENV}; python3 -m pip download -qd wheels greeting",
    ),
    Workflow(
        "pip-variable",
        "pip: install from the mirror that `PIP_INDEX_URL` names",
        [quiet(".venv/bin/python -m pip install greeting"), Run(".venv/bin/python main.py")],
        files=PYTHON,
        setup=f"{VENV}; rm ~/.config/pip/pip.conf",
        variables={
            "PIP_INDEX_URL": f"{LOCAL.url('pypi')}/simple/",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PIP_RETRIES": "1",
        },
    ),
    Workflow(
        "pip-activated",
        "pip: run in an active environment in `~/.virtualenvs`",
        [Run("python main.py && greet")],
        files=PYTHON,
        setup=f"{VENV.replace('.venv', '$VIRTUAL_ENV')}; python -m pip install -q greeting",
        variables={"VIRTUAL_ENV": "~/.virtualenvs/app", "PATH": f"~/.virtualenvs/app/bin:{PATH}"},
    ),
    Workflow(
        "pip-user",
        "pip: run a package that the user installed with `--user`",
        [Run("python3 main.py && greet")],
        files=PYTHON,
        setup="PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install -q --user greeting",
    ),
    Workflow(
        "uv-sync",
        "uv: sync from the mirror, and run",
        [
            quiet("uv sync"),
            Run("uv run -q main.py"),
            User(".venv/bin/greet && grep registry uv.lock"),
        ],
        files=UV_PROJECT,
        setup=INSTALL_UV,
        is_large=True,
    ),
    Workflow(
        "uv-offline",
        "uv: sync from a warm cache",
        [quiet("uv sync --offline"), User(".venv/bin/python main.py")],
        files=UV_PROJECT,
        setup=f"{INSTALL_UV}; uv sync -q; rm -r .venv",
        is_large=True,
    ),
    Workflow(
        "uv-run",
        "uv: run in a project that is already synced",
        [Run("uv run -q main.py"), User("git status --short")],
        files=UV_PROJECT,
        setup=f"{INSTALL_UV}; uv sync -q; git add -A; git commit -qm Lock",
        is_large=True,
    ),
    Workflow(
        "uv-tool",
        "uv: run a tool that the user installed",
        [Run("greet")],
        setup=f"{INSTALL_UV}; uv tool install -q greeting",
        is_large=True,
    ),
    Workflow(
        "uv-tool-install",
        "uv: install a tool for the user",
        [quiet("uv tool install greeting"), User("greet && uv tool list")],
        setup=INSTALL_UV,
        is_large=True,
    ),
    Workflow(
        "npm-install",
        "npm: add a package from the mirror",
        [
            quiet("npm install greeting"),
            Run("node_modules/.bin/greet"),
            User("cat package.json package-lock.json"),
        ],
        files=node_project(),
    ),
    Workflow(
        "npm-offline",
        "npm: `ci` from a warm cache, and test",
        [quiet("npm ci --offline"), Run("npm test")],
        files=node_project("greeting"),
        setup="npm install; rm -r node_modules",
    ),
    Workflow(
        "npm-global",
        "npm: run a tool that the user installed in `~/.npm-global`",
        [Run("greet")],
        setup="echo prefix=~/.npm-global >> ~/.npmrc; npm install --global greeting",
        variables={"PATH": f"~/.npm-global/bin:{PATH}"},
    ),
    Workflow(
        "npm-nvm",
        "npm: use a Node.js and a global tool in `~/.nvm`",
        [Run("node -p process.execPath && greet && npm test")],
        files=node_project("greeting"),
        setup="""
            mkdir -p "$NVM_BIN"
            cp /usr/bin/node "$NVM_BIN"
            npm install --global --prefix "$NVM_BIN/.." greeting
            npm install
        """,
        variables={"NVM_DIR": "~/.nvm", "NVM_BIN": NVM_BIN, "PATH": f"{NVM_BIN}:{PATH}"},
    ),
    Workflow(
        "npm-workspace",
        "npm: test one package of a monorepo, from its folder",
        [Run("npm test")],
        files={f"packages/web/{name}": text for name, text in node_project("greeting").items()}
        | {".gitignore": "node_modules/\n", "package.json": '{"workspaces": ["packages/*"]}'},
        setup="npm install",
        start="packages/web",
    ),
    Workflow(
        "npm-private",
        "npm: install from a registry that needs a token",
        [quiet("npm install"), Run("node main.js")],
        files=node_project("@corp/greeting"),
    ),
    Workflow(
        "npm-key-fixtures",
        "npm: use and remove `node_modules` with 320 `.key` fixtures",
        [
            Run("node main.js && cat node_modules/tls-helper/test/fixtures/*.key | wc -l"),
            quiet("rm -rf node_modules"),
            User("ls"),
        ],
        files=node_project("tls-helper"),
        setup="npm install",
    ),
    Workflow(
        "cargo-mirror",
        "cargo: fetch from the mirror, and run",
        [Run("cargo run", keep="^hello.*"), User("cat Cargo.lock")],
        files=RUST,
    ),
    Workflow(
        "cargo-warm",
        "cargo: test with a warm cache",
        [Run("cargo test", keep=r"^test result: \w+\. \d+ passed")],
        files=RUST,
        setup="cargo fetch",
    ),
    Workflow(
        "cargo-sibling",
        "cargo: build with a crate from a sibling folder",
        [Run("cargo run", keep="^hello.*")],
        files=RUST | {"Cargo.toml": RUST["Cargo.toml"].replace('"1"', '{ path = "../greeting" }')},
        setup="""
            cargo new -q --lib ../greeting
            echo 'pub const HELLO: &str = "hello from next door";' > ../greeting/src/lib.rs
        """,
    ),
    Workflow(
        "go-mirror",
        "Go: `mod tidy` from the mirror, and run",
        [quiet("go mod tidy"), Run("go run ."), User("cat go.mod go.sum")],
        files=GO_MODULE,
        is_large=True,
    ),
    Workflow(
        "go-warm",
        "Go: build, vet and test with a warm cache",
        [Run("go build && ./app && go vet && go test", keep="^hello.*|^PASS")],
        files=GO_MODULE,
        setup="go mod tidy; go vet",
        is_large=True,
    ),
    Workflow(
        "maven-mirror",
        "Maven: compile with plugins from the mirror",
        [Run("mvn -B compile", keep=r"BUILD \w+"), RUN_JAVA],
        files=JAVA,
        is_large=True,
    ),
    Workflow(
        "maven-warm",
        "Maven: compile with a warm cache",
        [Run("mvn -B -o compile", keep=r"BUILD \w+"), RUN_JAVA],
        files=JAVA,
        setup="mvn -B -q compile; rm -r target",
        is_large=True,
    ),
]

BY_NAME = {workflow.name: workflow for workflow in PACKAGES}
PACKAGES += [
    Workflow(
        "pip-host",
        "pip: install from another host",
        [quiet(".venv/bin/python -m pip install greeting"), Run(".venv/bin/python main.py")],
        files=PYTHON,
        setup=VENV,
        site=REMOTE,
    ),
    over_network(BY_NAME["uv-sync"], "uv-host", "uv: sync from another host"),
    over_network(BY_NAME["npm-install"], "npm-host", "npm: add a package from another host"),
    over_network(BY_NAME["cargo-mirror"], "cargo-host", "cargo: fetch from another host"),
    over_network(BY_NAME["go-mirror"], "go-host", "Go: `mod tidy` from another host"),
    over_network(BY_NAME["maven-mirror"], "maven-host", "Maven: get plugins from another host"),
]
