"""The command line. Modules here import the rest of Gossamer only once a command runs."""


def main() -> None:
    from gossamer.cli.app import run

    run()
