# What a host that links libpclust relies on: its symbols, its header and its pkg-config file.
add_languages('cpp', native: false)

package_env = test_env
package_env.set('PCLUST_LIBRARY', libpclust.full_path())
package_env.set('PCLUST_HEADERS', meson.project_source_root() / 'include')
package_env.set('PCLUST_BUILD', meson.project_build_root())
package_env.set('PCLUST_PREFIX', get_option('prefix'))
package_env.set('MESON', find_program('meson').full_path())
package_env.set('CC', meson.get_compiler('c').cmd_array(), separator: ' ')
package_env.set('CXX', meson.get_compiler('cpp').cmd_array(), separator: ' ')
# A sanitized library loads only into a sanitized program.
if get_option('b_sanitize') != 'none'
  package_env.set('LDFLAGS', '-fsanitize=' + get_option('b_sanitize'))
endif

test('symbols', python, args: files('test_symbols.py'),
  depends: libpclust, env: package_env, suite: 'package')

# Installing first brings the whole build up to date, which must not happen under other tests.
test('installed', python, args: files('test_installed.py'),
  depends: libpclust, env: package_env, suite: 'package', is_parallel: false, timeout: 300)
