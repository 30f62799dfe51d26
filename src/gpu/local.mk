KERNELS = \
	shaders/dfa_scan.comp shaders/dfa_spans.comp shaders/glob.comp shaders/intern.comp \
	shaders/report.comp shaders/utf8_validate.comp
SHADER_INCLUDES = \
	shaders/batch.glsl shaders/bits.glsl shaders/gather.glsl shaders/lines.glsl \
	shaders/slice.glsl shaders/span.glsl shaders/stack.glsl shaders/table.glsl shaders/text.glsl \
	shaders/batch_layout.h shaders/glob_layout.h shaders/stack_layout.h shaders/table_layout.h
EXTRA_DIST += $(KERNELS) $(SHADER_INCLUDES)

libengine_a_SOURCES += src/gpu/gpu.h src/cpu/glob.c src/cpu/glob.h

if VULKAN
libengine_a_SOURCES += \
	src/gpu/adapter.c src/gpu/adapter.h \
	src/gpu/batch.c src/gpu/batch.h \
	src/gpu/device.c src/gpu/device.h \
	src/gpu/dispatcher.c src/gpu/dispatcher.h \
	src/gpu/job.c src/gpu/job.h \
	src/gpu/mirror.c src/gpu/mirror.h \
	src/gpu/passes.c \
	src/gpu/pipeline.c src/gpu/pipeline.h \
	src/gpu/results.c \
	src/gpu/storage.c src/gpu/storage.h \
	src/gpu/vulkan.c src/gpu/vulkan.h \
	src/gpu/workspace.c src/gpu/workspace.h

# NAME.spirv is NAME.comp, compiled to a C initializer.
SPIRV = $(KERNELS:.comp=.spirv)
BUILT_SOURCES += $(SPIRV)
$(SPIRV): $(SHADER_INCLUDES)
src/gpu/dispatcher.$(OBJEXT): $(SPIRV)
.comp.spirv:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(GLSLC) --target-env=vulkan1.1 -O $(WERROR) -mfmt=c -I$(srcdir)/shaders -o $@ $<
else
libengine_a_SOURCES += src/gpu/absent.c
endif
