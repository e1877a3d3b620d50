data_sources = []
data_needs = []
photo_sources = []
photo_needs = []
