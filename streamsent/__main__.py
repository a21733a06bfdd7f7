from streamsent.cli import main

main()
