from knownface_tools.cli.main import main

main()
