#include <clgemm/implementation.hpp>
