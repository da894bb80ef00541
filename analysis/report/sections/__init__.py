"""The report's sections. Each is a function from results to blocks, and is empty where it has nothing to say."""
