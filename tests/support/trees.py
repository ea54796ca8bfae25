"""A folder's exact state, and random commands that change it."""

import os
import shlex
import stat


def tree(root):
    """Each path's kind, mode, content and other names."""
    found, names = {}, {}
    for folder, folders, files in os.walk(root):
        for name in folders + files:
            path = os.path.join(folder, name)
            status = os.lstat(path)
            content = None
            if stat.S_ISLNK(status.st_mode):
                content = os.readlink(path)
            elif stat.S_ISREG(status.st_mode):
                with open(path, "rb") as file:
                    content = file.read()
            relative = os.path.relpath(path, root)
            names.setdefault(status.st_ino, set()).add(relative)
            found[relative] = (stat.filemode(status.st_mode), content, names[status.st_ino])
    return found


def portable_tree(root):
    """Each path's kind, mode and content, in a form that JSON can hold."""
    return {path: [mode, repr(content)] for path, (mode, content, _) in tree(root).items()}


def random_commands(rng, count):
    """Many of them fail, which is part of the test."""

    def path():
        names = ["a", "b", "c d", "文", "-x"]
        return shlex.quote("./" + "/".join(rng.choices(names, k=rng.choice([1, 1, 2, 2, 3]))))

    guarded = [".env", ".git", ".tenon", "id_rsa", ".npmrc"]
    makers = [
        lambda: f"echo {rng.random()} > {path()}",
        lambda: f"echo {rng.random()} > {path()}",
        lambda: f"printf '\\0\\377%s' {rng.random()} >> {path()}",
        lambda: f": > {path()}",
        lambda: f"mkdir -p {path()}",
        lambda: f"mkdir -p {path()}",
        lambda: f"rm -rf {path()}",
        lambda: f"mv {path()} {path()}",
        lambda: f"cp -a {path()} {path()}",
        lambda: f"ln -sfn {path()} {path()}",
        lambda: f"ln -fL {path()} {path()}",
        lambda: f"chmod {rng.choice(['700', '755', '555', '1777', '750'])} {path()}",
        # These must not stop later commands, or take a file out of undo's reach.
        lambda: f"touch {path()}/{rng.choice(['CMakeCache.txt', 'pyvenv.cfg', 'CACHEDIR.TAG'])}",
        lambda: f"{rng.choice(['mkdir', 'touch', 'mkfifo'])} {path()}/{rng.choice(guarded)}",
    ]
    return "; ".join(rng.choice(makers)() for _ in range(count))
