from tierod.cli import main

main()
