from spyweb.cli import main

main()
