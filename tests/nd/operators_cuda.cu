#include "operators.hpp"

using OperatorsOnCuda = CudaTest;

TEST_F(OperatorsOnCuda, KeepTheirOrderAndTheirAccumulator) { check_user_operator(exec()); }
