from dissim_cli.cli.main import run

run()
