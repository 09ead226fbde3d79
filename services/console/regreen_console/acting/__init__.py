"""All that can be done through the console. Each action checks its caller and its input itself."""
