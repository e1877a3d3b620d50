table_sources = []
