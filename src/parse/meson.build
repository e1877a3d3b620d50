libxml = dependency('libxml-2.0', include_type: 'system')

data_sources = files(
  'agenda.c',
  'calendar.c',
  'cell.c',
  'civil.c',
  'csv.c',
  'csv_layout.c',
  'csv_rows.c',
  'data.c',
  'feed.c',
  'feed_date.c',
  'html.c',
  'ical.c',
  'json.c',
  'recurrence.c',
  'time_zone.c',
  'xml.c',
)
data_needs = [
  cc.find_library('csv', has_headers: 'csv.h'),
  dependency('icu-i18n', include_type: 'system'),
  dependency('libical', include_type: 'system'),
  jansson,
  libxml,
]

photo_sources = files('cell.c', 'exif.c', 'iptc.c', 'photo.c', 'xml.c', 'xmp.c')
photo_needs = [dependency('libiptcdata', include_type: 'system'), libxml]
