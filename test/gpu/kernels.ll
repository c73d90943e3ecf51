; Kernels for a real GPU. The mock driver imitates each by its name.
target triple = "nvptx64-nvidia-cuda"

@greeting = private constant [23 x i8] c"hello from %u threads\0A\00"

define ptx_kernel void @twice(ptr %out, ptr %in) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %source = getelementptr float, ptr %in, i32 %thread
  %target = getelementptr float, ptr %out, i32 %thread
  %value = load float, ptr %source
  %doubled = fadd float %value, %value
  store float %doubled, ptr %target
  ret void
}

define ptx_kernel void @greet() {
  %arguments = alloca i32, align 8
  %count = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  store i32 %count, ptr %arguments
  %printed = call i32 @vprintf(ptr @greeting, ptr %arguments)
  ret void
}

define ptx_kernel void @illegal(i64 %address) {
  %target = inttoptr i64 %address to ptr addrspace(1)
  store volatile i32 1, ptr addrspace(1) %target
  ret void
}

; It ends by itself, so that a deadline that fails cannot hang the GPU.
define ptx_kernel void @slow(i64 %nanoseconds) {
  %start = call i64 @llvm.nvvm.read.ptx.sreg.globaltimer()
  br label %wait
wait:
  %now = call i64 @llvm.nvvm.read.ptx.sreg.globaltimer()
  %spent = sub i64 %now, %start
  %more = icmp ult i64 %spent, %nanoseconds
  br i1 %more, label %wait, label %done
done:
  ret void
}

define ptx_kernel void @sine(ptr %x) {
  %value = load float, ptr %x
  %result = call float @__nv_sinf(float %value)
  store float %result, ptr %x
  ret void
}

declare i32 @vprintf(ptr, ptr)
declare float @__nv_sinf(float)
