#include "gpu/job.h"

/* Drivers reset a stuck GPU within seconds. A software device shares the cores with everything. */
enum { HARDWARE_PATIENCE_SECONDS = 20, SOFTWARE_PATIENCE_SECONDS = 300 };

bool job_create(struct device *device, struct queue *queue, enum job_ending ending, struct job *job,
                struct error *error)
{
    *job = (struct job){.device = device, .queue = queue};
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = queue->pool,
        .commandBufferCount = 1,
    };
    pthread_mutex_lock(&queue->lock);
    bool allocated =
        DEVICE_CALL(device, error, vkAllocateCommandBuffers, device->handle, &info, &job->commands);
    pthread_mutex_unlock(&queue->lock);
    if (!allocated)
        return false;
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    return ending == JOB_AWAITED
               ? DEVICE_CREATE(device, error, vkCreateFence, &fence, &job->fence)
               : DEVICE_CREATE(device, error, vkCreateSemaphore, &semaphore, &job->semaphore);
}

void job_destroy(struct job *job)
{
    const struct device *device = job->device;
    if (!job->commands)
        return;
    device->vk.vkDestroyFence(device->handle, job->fence, NULL);
    device->vk.vkDestroySemaphore(device->handle, job->semaphore, NULL);
    pthread_mutex_lock(&job->queue->lock);
    device->vk.vkFreeCommandBuffers(device->handle, job->queue->pool, 1, &job->commands);
    pthread_mutex_unlock(&job->queue->lock);
}

static bool record_job(struct job *job, job_recorder *record, void *context, struct error *error)
{
    VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
    };
    if (!DEVICE_CALL(job->device, error, vkBeginCommandBuffer, job->commands, &info))
        return false;
    record(job->device, job->commands, context);
    return DEVICE_CALL(job->device, error, vkEndCommandBuffer, job->commands);
}

bool job_submit(struct job *job, job_recorder *record, void *context, const struct job *after,
                struct error *error)
{
    const struct device *device = job->device;
    if (job->fence && !DEVICE_CALL(device, error, vkResetFences, device->handle, 1, &job->fence))
        return false;
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .waitSemaphoreCount = after != NULL,
        .pWaitSemaphores = after ? &after->semaphore : NULL,
        .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT},
        .commandBufferCount = 1,
        .pCommandBuffers = &job->commands,
        .signalSemaphoreCount = job->semaphore != VK_NULL_HANDLE,
        .pSignalSemaphores = &job->semaphore,
    };
    pthread_mutex_lock(&job->queue->lock);
    bool submitted =
        record_job(job, record, context, error) &&
        DEVICE_CALL(device, error, vkQueueSubmit, job->queue->handle, 1, &info, job->fence);
    pthread_mutex_unlock(&job->queue->lock);
    job->running = submitted && job->fence;
    return submitted;
}

bool job_poll(struct job *job, bool wait, struct error *error)
{
    if (!job->running)
        return true;
    const struct device *device = job->device;
    uint64_t seconds = device->adapter.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU
                           ? SOFTWARE_PATIENCE_SECONDS
                           : HARDWARE_PATIENCE_SECONDS;
    VkResult result = wait ? device->vk.vkWaitForFences(device->handle, 1, &job->fence, VK_TRUE,
                                                        seconds * 1000000000)
                           : device->vk.vkGetFenceStatus(device->handle, job->fence);
    job->running = result != VK_SUCCESS;
    return result == VK_NOT_READY ||
           vulkan_check(result, wait ? "vkWaitForFences" : "vkGetFenceStatus", error);
}

void job_barrier(const struct device *device, VkCommandBuffer commands, enum job_user earlier,
                 enum job_user later)
{
    static const struct {
        VkPipelineStageFlags stage;
        VkAccessFlags reads, writes;
    } users[] = {
        [USER_KERNELS] = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT,
                          VK_ACCESS_SHADER_WRITE_BIT},
        [USER_COPIES] = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT,
                         VK_ACCESS_TRANSFER_WRITE_BIT},
        [USER_HOST] = {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT,
                       VK_ACCESS_HOST_WRITE_BIT},
    };
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = users[earlier].writes,
        .dstAccessMask = users[later].reads | users[later].writes,
    };
    device->vk.vkCmdPipelineBarrier(commands, users[earlier].stage, users[later].stage, 0, 1,
                                    &barrier, 0, NULL, 0, NULL);
}
