"""One reader for what each agent framework returns. An object goes by its class's package, which is not imported."""
