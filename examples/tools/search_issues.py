import json
import os
import urllib.parse
import urllib.request
from typing import Literal

EFFECTS = ["network"]
ENV = ["GITHUB_TOKEN"]
TIMEOUT = 30


def search_issues(
    repository: str, words: str, state: Literal["open", "closed"] = "open"
) -> list[dict[str, object]]:
    """Search a GitHub repository's issues.

    Args:
        repository: In the form OWNER/NAME.
        words: The search terms.
    """
    query = {"q": f"repo:{repository} is:issue state:{state} {words}", "per_page": 10}
    service = os.environ.get("GITHUB_API_URL", "https://api.github.com")
    request = urllib.request.Request(f"{service}/search/issues?{urllib.parse.urlencode(query)}")
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['GITHUB_TOKEN']}")
    with urllib.request.urlopen(request) as response:
        issues = json.load(response)["items"]
    return [{key: issue[key] for key in ("number", "title", "html_url")} for issue in issues]
