from dissim_cli.cli.main import main

main()
