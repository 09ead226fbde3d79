"""`regreen backtest`: past runs, through the same handlers, with nothing that can write."""
