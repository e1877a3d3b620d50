subdir('content')
subdir('manage')
