foreach name : [
  'affinity',
  'arrays',
  'friends',
  'generate',
  'hierarchy',
  'kmeans',
  'neighbors',
  'output',
  'scikit_learn',
  'text',
  'usage',
]
  test(
    'driver_' + name,
    python,
    args: files('test_@0@.py'.format(name)),
    depends: pclust_driver,
    env: test_env,
    suite: 'driver',
    timeout: 600,
  )
endforeach
