from mannerly.cli.app import main

main()
