content_sources = files('error.c', 'folder.c', 'live_show.c', 'routes.c')
content_needs = [media]
