"""`knownface bench`: what each stage and each kind of scene costs on this computer."""
