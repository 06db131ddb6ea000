"""The built-in corpus, installed as the package `evalkit_cases`."""
