"""`python -m panecam install` and `python -m panecam uninstall`."""

import argparse
import sys

from . import Error, install, uninstall
from ._destination import DEFAULT_NAME


def main() -> None:
    actions = {"install": install, "uninstall": uninstall}
    parser = argparse.ArgumentParser(
        prog="python -m panecam", description="Adds or removes a virtual camera."
    )
    parser.add_argument("action", choices=actions)
    parser.add_argument("--name", default=DEFAULT_NAME, help="as apps list it")
    parser.add_argument("--system", action="store_true", help="for every user")
    arguments = parser.parse_args()
    try:
        changes = actions[arguments.action](arguments.name, system=arguments.system)
    except ValueError as error:
        parser.error(str(error))
    except Error as error:
        sys.exit(f"panecam: {error}")
    print("\n".join(changes) or "There is nothing to change.")


if __name__ == "__main__":
    main()
