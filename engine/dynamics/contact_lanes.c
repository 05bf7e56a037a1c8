#include "algebra/tensor.h"
