libxml = dependency('libxml-2.0', include_type: 'system')

data_sources = files('cell.c', 'csv.c', 'csv_layout.c', 'csv_rows.c', 'data.c', 'json.c')
data_needs = [cc.find_library('csv', has_headers: 'csv.h'), jansson]
photo_sources = []
photo_needs = []
