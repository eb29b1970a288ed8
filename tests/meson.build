if not get_option('tests')
  subdir_done()
endif

# Debian's Python packages belong to this interpreter, which may not be the one on the path.
python = find_program('/usr/bin/python3', 'python3')

is_mpich = get_option('mpi').contains('mpich')
if get_option('mpiexec') != ''
  mpiexec = find_program(get_option('mpiexec'))
else
  mpiexec = find_program(is_mpich ? 'mpiexec.mpich' : 'mpiexec.openmpi', 'mpiexec')
endif

# The tests run more ranks and threads than most machines have cores, so none may spin.
test_env = environment({
  'MPIEXEC': mpiexec.full_path(),
  'OMPI_ALLOW_RUN_AS_ROOT': '1',
  'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1',
  'OMPI_MCA_rmaps_base_oversubscribe': '1',
  'OMPI_MCA_hwloc_base_binding_policy': 'none',
  'OMPI_MCA_mpi_yield_when_idle': '1',
  'OMP_WAIT_POLICY': 'passive',
  'PYTHONDONTWRITEBYTECODE': '1',
})

subdir('unit')
if get_option('driver')
  test_env.set('PCLUST', pclust_driver.full_path())
  subdir('driver')
endif
subdir('package')
