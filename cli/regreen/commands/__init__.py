"""The arguments and help of every command. Each imports its work only when it runs, so that starting is quick."""
