"""A function run in a child process, so that a crash or a hang in foreign code becomes an error here.

The child is a fresh interpreter, which never imports the user's main module. It takes its tasks from its standard input
and answers on its standard output, and moves both out of the way before any foreign code runs.
"""
