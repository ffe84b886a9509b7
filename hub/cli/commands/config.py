"""Read or change a setting of hub-settings.json. A change takes effect at once.

Examples:
  chain config get
  chain config set brainPipeline.reflectEveryMinutes 10
  chain config unset modelOverrides.draftRule.model
  chain config set chain_home ~/dotfiles/chain-hub
"""

import json
from argparse import ArgumentParser, Namespace

from hub.cli.output import say, say_json, warn
from hub.delivery.start import BUDGET, budget_caveat
from hub.home.files import read_json, write_json
from hub.home.paths import Home, user_config_file
from hub.home.settings import KINDS, change_settings, known_key, load_settings


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("get", help="print one setting, or all").add_argument("key", nargs="?", metavar="KEY")
    change = actions.add_parser("set", help="change a setting")
    change.add_argument("key", metavar="KEY")
    change.add_argument("value", metavar="VALUE")
    actions.add_parser("unset", help="go back to the default").add_argument("key", metavar="KEY")


def run(home: Home, args: Namespace) -> None:
    if args.action != "get":
        value = _set(home, args.key, getattr(args, "value", None))
        text = f"✓ {args.key} = {_spelt(value)}"
    elif args.key is not None:
        value = _get(home, args.key)
        text = _spelt(value)
    else:
        settings = load_settings(home)
        value = settings.values
        text = "\n".join(f"{key} = {_spelt(settings[key])}" for key in KINDS)
    if args.json:
        say_json(value)
    else:
        say(text)


def _get(home: Home, key: str) -> object:
    if key == "chain_home":
        return home.root
    value = load_settings(home)[key]
    if value is None:
        known_key(key)
    return value


def _set(home: Home, key: str, value: str | None) -> object:
    if key != "chain_home":
        settings = change_settings(home, {key: value})
        if key == BUDGET and (caveat := budget_caveat(settings)):
            warn(caveat)
        return settings[key]
    root = Home(value).root if value else None
    config = read_json(user_config_file(), {})
    config.pop(key, None)
    if root:
        config[key] = root
    write_json(user_config_file(), config)
    return root


def _spelt(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
