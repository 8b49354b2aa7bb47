from knnbet.cli import main

main()
