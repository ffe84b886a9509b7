"""Print the script that completes commands, flags and ids.

Examples:
  eval "$(chain completion bash)"      in ~/.bashrc
  eval "$(chain completion zsh)"       in ~/.zshrc
  chain completion fish | source       in ~/.config/fish/config.fish
"""

from argparse import ArgumentParser, Namespace

from argcomplete.shell_integration import shellcode

from hub.home.paths import Home


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))


def run(home: Home, args: Namespace) -> None:
    print(shellcode(["chain"], shell=args.shell))
