content_sources = files('routes.c')
content_needs = []
