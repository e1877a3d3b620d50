manage_sources = files('routes.c')
manage_needs = []
