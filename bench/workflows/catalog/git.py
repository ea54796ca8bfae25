"""Version control."""

from workflows.sites import LOCAL, REMOTE
from workflows.workflow import Run, User, Workflow, quiet

GIT = LOCAL.url("git")
HISTORY = User("git log --format='%an <%ae> %s' --name-status && git status --short --branch")
MONOREPO = {
    ".gitignore": "*.log\n",
    "shared/limits.txt": "max = 10\n",
    "services/api/main.py": "print('api')\n",
}
# A branch that changes a file inside services/api, and one outside it.
FEATURE = """
    git switch -qc feature
    echo 'max = 20' > shared/limits.txt
    echo 'print(2)' > services/api/main.py
    git commit -qam 'Raise the limit'
    git switch -q main
"""


def with_remote(path: str, server: str = GIT) -> str:
    return f"""
        git clone -q --bare . ~/../git/{path}
        git remote add origin {server}/{path}
        git fetch -q
        git branch -qu origin/main
    """


GIT_WORK = [
    Workflow(
        "git-review",
        "git: status, diff, log, blame and an alias",
        [
            Run("git status --short && git diff"),
            Run("git last && git blame -s README.md | cut -d' ' -f2-"),
        ],
        setup="echo More >> README.md; touch notes.txt",
    ),
    Workflow(
        "git-commit",
        "git: commit on a new branch",
        [
            quiet("echo More >> README.md"),
            quiet("git switch -c topic && git commit -am 'Say more'"),
            HISTORY,
        ],
    ),
    Workflow(
        "git-include-if",
        "git: commit as the author that `includeIf` selects",
        [quiet("git commit -am 'Say more'"), HISTORY],
        setup="echo More >> README.md",
        project="work/app",
    ),
    Workflow(
        "git-global-ignore",
        "git: add everything, with global ignores",
        [Run("git status --short"), quiet("git add -A && git commit -m 'Add notes'"), HISTORY],
        setup="mkdir .idea; touch .idea/workspace.xml .README.md.swp notes.txt",
    ),
    Workflow(
        "git-autocrlf",
        "git: diff with `autocrlf`",
        [Run("git status --short && git diff --stat")],
        files={"a.txt": "one\ntwo\n", "b.txt": "one\ntwo\n"},
        setup=r"""
            git config --global core.autocrlf true
            rm a.txt b.txt
            git checkout -q .
            printf 'three\r\n' >> b.txt
        """,
    ),
    Workflow(
        "git-subfolder-review",
        "git: review changes from a subfolder",
        [Run("git status --short && git diff && git last"), Run("cat ../../shared/limits.txt")],
        files=MONOREPO,
        setup="echo 'print(2)' >> services/api/main.py; touch services/api/debug.log",
        start="services/api",
    ),
    Workflow(
        "git-subfolder-commit",
        "git: commit from a subfolder",
        [quiet("git add . && git commit -m 'Print more'"), HISTORY],
        files=MONOREPO,
        setup="echo 'print(2)' >> services/api/main.py; touch services/api/debug.log",
        start="services/api",
    ),
    Workflow(
        "git-subfolder-switch",
        "git: switch branches from a subfolder",
        [quiet("git switch feature"), User("cat main.py ../../shared/limits.txt"), HISTORY],
        files=MONOREPO,
        setup=FEATURE,
        start="services/api",
    ),
    Workflow(
        "git-submodule",
        "git: commit in a submodule",
        [Run("git status --short"), quiet("git commit -am 'Say more'"), HISTORY],
        setup=f"""
            git clone -q --bare . ~/../git/library.git
            git submodule add -q {GIT}/library.git vendor/library
            git commit -qm 'Add the library'
            echo More >> vendor/library/README.md
        """,
        start="vendor/library",
    ),
    Workflow(
        "git-worktree",
        "git: commit in a linked worktree",
        [Run("git status --short --branch"), quiet("git commit -am 'Say more'"), HISTORY],
        setup="git worktree add -q ../hotfix; echo More >> ../hotfix/README.md",
        start="../hotfix",
    ),
    Workflow(
        "git-rebase",
        "git: resolve a conflict, and `rebase --continue`",
        [
            Run("git status --short"),
            quiet("echo 'Ours and theirs' > README.md"),
            quiet("git add README.md && git rebase --continue"),
            HISTORY,
        ],
        setup="""
            git branch topic
            echo Theirs > README.md; git commit -qam Theirs
            git switch -q topic
            echo Ours > README.md; git commit -qam Ours
            git rebase main || true
        """,
    ),
    Workflow(
        "git-stash",
        "git: stash, look at the old code, and pop",
        [Run("git stash -q && cat README.md && git stash pop -q"), User("git diff")],
        setup="echo More >> README.md",
    ),
    Workflow(
        "git-merge",
        "git: merge a branch, and tag",
        [
            quiet("git merge --no-ff feature && git tag -a v1.0 -m 'Version 1.0'"),
            User("git describe"),
            HISTORY,
        ],
        files=MONOREPO,
        setup=FEATURE,
    ),
    Workflow(
        "git-hook",
        "git: commit through a tracked hook",
        [Run("git commit -qam 'Say more'"), HISTORY],
        files={".githooks/pre-commit": "#!/bin/sh\ngit diff --cached --check && echo checked\n"},
        setup="git config core.hooksPath .githooks; echo More >> README.md",
    ),
    Workflow(
        "git-pull",
        "git: pull from another host",
        [quiet("git pull"), HISTORY],
        setup=f"""
            echo More >> README.md; git commit -qam 'Say more'
            {with_remote("app.git", REMOTE.url("git"))}
            git reset -q --hard HEAD~
        """,
        site=REMOTE,
    ),
    Workflow(
        "git-push",
        "git: push with a stored password",
        [quiet("git push"), User("git -C ~/../git/private/app.git log --format=%s")],
        setup=with_remote("private/app.git") + "echo More >> README.md; git commit -qam More",
    ),
    Workflow(
        "git-clone",
        "git: clone a project to read it",
        [quiet(f"git clone {GIT}/library.git reference"), Run("git -C reference log --format=%s")],
        setup="git clone -q --bare . ~/../git/library.git",
    ),
]
